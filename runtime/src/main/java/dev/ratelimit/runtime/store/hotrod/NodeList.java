package dev.ratelimit.runtime.store.hotrod;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.NodeRecord;
import dev.ratelimit.runtime.time.SteadyClock;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.infinispan.client.hotrod.MetadataValue;

/**
 * What the nodes of an application know of each other without a cluster view: one entry on the server, in which each
 * notes the time at every beat. One thread at a time beats; any may read the counts.
 *
 * <p>A node's clock catches up with the server's wall clock and with every time in the entry, and otherwise runs by
 * itself. So the nodes' own wall clocks play no part, and nothing stops if the server's is set back.
 */
final class NodeList {
    static final Duration BEAT = Duration.ofSeconds(1);
    private static final Duration PRESENT_FOR = BEAT.multipliedBy(5);

    /** A node that has gone silent may only have lost the server, and still be admitting its share. */
    private static final Duration COUNTED_FOR = Duration.ofMinutes(5);

    private static final byte[] NODES = "nodes".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] TIME = "time".getBytes(StandardCharsets.US_ASCII);
    private static final int ATTEMPTS = 5;

    private final long self = UUID.randomUUID().getMostSignificantBits();
    private final SteadyClock clock;
    private Map<Long, NodeRecord> lastSeen = Map.of();
    private volatile List<Long> others = List.of();
    private volatile int present = 1;
    private volatile int counted = 1;
    private volatile long longestRoundTripNanos;

    NodeList(SteadyClock clock) {
        this.clock = clock;
    }

    /** Blocks. */
    void beat(VersionedCache global) {
        // The server stamps an entry that can expire with its wall clock, and Hot Rod has no other way to ask for that.
        long sent = System.nanoTime();
        global.cache().put(TIME, new byte[1], COUNTED_FOR.toSeconds(), TimeUnit.SECONDS);
        long between = System.nanoTime();
        MetadataValue<byte[]> stamped = global.read(TIME).join();
        long roundTrip = Math.min(between - sent, System.nanoTime() - between);
        long serverMillis =
                requireNonNull(stamped, "the server has lost an entry").getCreated();
        clock.catchUp(TimeUnit.MILLISECONDS.toNanos(serverMillis));
        clock.correctWallBy(TimeUnit.MILLISECONDS.toNanos(serverMillis - System.currentTimeMillis()) + roundTrip);
        update(global, nodes -> nodes.put(self, new NodeRecord(clock.nanos(), roundTrip)));
    }

    /** Blocks. */
    void leave(VersionedCache global) {
        update(global, nodes -> nodes.remove(self));
    }

    long self() {
        return self;
    }

    /** The ids of the other nodes that are present. */
    List<Long> others() {
        return others;
    }

    int present() {
        return present;
    }

    long longestRoundTripNanos() {
        return longestRoundTripNanos;
    }

    int counted() {
        return counted;
    }

    /** A change that keeps losing to other nodes' waits for the next beat. An entry that is gone is put back. */
    private void update(VersionedCache global, Consumer<Map<Long, NodeRecord>> change) {
        boolean stored = false;
        for (int attempt = 0; attempt < ATTEMPTS && !stored; attempt++) {
            MetadataValue<byte[]> read = global.read(NODES).join();
            Map<Long, NodeRecord> nodes =
                    read == null ? new HashMap<>(lastSeen) : Codec.decodeNodeList(read.getValue());
            nodes.values().forEach(node -> clock.catchUp(node.seenNanos()));
            change.accept(nodes);
            long now = clock.nanos();
            nodes.values().removeIf(node -> now - node.seenNanos() > COUNTED_FOR.toNanos());
            lastSeen = nodes;
            counted = nodes.size();
            Map<Long, NodeRecord> here = new TreeMap<>(nodes);
            here.values().removeIf(node -> now - node.seenNanos() > PRESENT_FOR.toNanos());
            present = here.size();
            others = here.keySet().stream().filter(id -> id != self).toList();
            longestRoundTripNanos = here.values().stream()
                    .mapToLong(NodeRecord::roundTripNanos)
                    .max()
                    .orElse(0);
            stored = global.replace(NODES, read, Codec.encodeNodeList(nodes), COUNTED_FOR)
                    .join();
        }
    }
}
