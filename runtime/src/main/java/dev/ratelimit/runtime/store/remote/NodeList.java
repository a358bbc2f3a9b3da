package dev.ratelimit.runtime.store.remote;

import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.NodeRecord;
import dev.ratelimit.runtime.time.SteadyClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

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

    /** A node that has gone silent may only have lost the server, and still be admitting its part of a limit. */
    private static final Duration COUNTED_FOR = Duration.ofMinutes(5);

    /** The client's own timeouts end a wait sooner. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final long self = UUID.randomUUID().getMostSignificantBits();
    private final Connection connection;
    private final SteadyClock clock;
    private Map<Long, NodeRecord> lastSeen = Map.of();
    private volatile List<String> others = List.of();
    private volatile int counted = 1;
    private volatile long longestRoundTripNanos;

    NodeList(Connection connection, SteadyClock clock) {
        this.connection = connection;
        this.clock = clock;
    }

    /** Blocks. */
    void beat() {
        RemoteServer.Time time = connection.server.time();
        clock.catchUp(TimeUnit.MILLISECONDS.toNanos(time.unixMillis()));
        clock.correctWallBy(
                TimeUnit.MILLISECONDS.toNanos(time.unixMillis() - System.currentTimeMillis()) + time.roundTripNanos());
        update(nodes -> nodes.put(self, new NodeRecord(clock.nanos(), time.roundTripNanos())));
    }

    /** Blocks. */
    void leave() {
        update(nodes -> nodes.remove(self));
    }

    String self() {
        return HexFormat.of().toHexDigits(self);
    }

    /** The other nodes that are present. */
    List<String> others() {
        return others;
    }

    long longestRoundTripNanos() {
        return longestRoundTripNanos;
    }

    int counted() {
        return counted;
    }

    /** An entry that is gone is put back. */
    private void update(Consumer<Map<Long, NodeRecord>> change) {
        connection.update("nodes", COUNTED_FOR, PATIENCE, stored -> {
            Map<Long, NodeRecord> nodes = stored == null ? new HashMap<>(lastSeen) : Codec.decodeNodeList(stored);
            nodes.values().forEach(node -> clock.catchUp(node.seenNanos()));
            change.accept(nodes);
            long now = clock.nanos();
            nodes.values().removeIf(node -> now - node.seenNanos() > COUNTED_FOR.toNanos());
            lastSeen = nodes;
            counted = nodes.size();
            Map<Long, NodeRecord> present = new TreeMap<>(nodes);
            present.values().removeIf(node -> now - node.seenNanos() > PRESENT_FOR.toNanos());
            others = present.keySet().stream()
                    .filter(id -> id != self)
                    .map(HexFormat.of()::toHexDigits)
                    .toList();
            longestRoundTripNanos = present.values().stream()
                    .mapToLong(NodeRecord::roundTripNanos)
                    .max()
                    .orElse(0);
            return Codec.encodeNodeList(nodes);
        });
    }
}
