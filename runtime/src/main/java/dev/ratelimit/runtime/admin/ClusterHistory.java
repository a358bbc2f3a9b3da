package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What this node has last heard from each node, also from those that are gone. So the last hour outlives a node, and an operator
 * sees which one is lost. The monitor guards it.
 */
public final class ClusterHistory {
    private static final long HOUR_NANOS = NodeHistory.SLOTS * NodeHistory.SLOT_NANOS;
    private static final long LOST_SHOWN_NANOS = TimeUnit.MINUTES.toNanos(15);

    /** @param since when it last answered; null if it answers, or never has */
    public record NodeStatus(
            String name, String state, @Nullable Instant since) {}

    /**
     * The calls of all nodes in one slot.
     *
     * @param seconds fewer for the slot that is running
     * @param admitted null if the count of a node is missing, as is {@code refused}
     */
    public record Point(
            Instant at,
            double seconds,
            @Nullable Long admitted,
            @Nullable Long refused) {}

    private record Heard(String address, long atNanos, Optional<NodeHistory> history) {
        String name() {
            return history.map(known -> known.host() + " (" + address + ")").orElse(address);
        }
    }

    private final Map<Object, Heard> byNode = new LinkedHashMap<>();
    private final Clock clock;

    ClusterHistory(Clock clock) {
        this.clock = clock;
    }

    synchronized void note(List<Board.Post> posts) {
        long now = clock.nanos();
        for (Board.Post post : posts) {
            byte[] report = post.value();
            if (report != null) {
                byNode.put(post.node(), new Heard(addressOf(post.node()), now, AdminCodec.history(report)));
            }
        }
        byNode.values().removeIf(heard -> now - heard.atNanos > HOUR_NANOS);
    }

    /** The members, and then the nodes that were lost lately and whose address no member has. */
    synchronized List<NodeStatus> nodes(List<Board.Post> members) {
        long now = clock.nanos();
        List<NodeStatus> all = new ArrayList<>();
        Set<String> addresses = new HashSet<>();
        for (Board.Post post : members) {
            Heard heard = byNode.get(post.node());
            addresses.add(addressOf(post.node()));
            all.add(new NodeStatus(
                    heard == null ? addressOf(post.node()) : heard.name(),
                    post.isSilent() ? "silent" : "up",
                    post.isSilent() && heard != null ? wall(heard.atNanos) : null));
        }
        byNode.values().stream()
                .filter(heard -> now - heard.atNanos < LOST_SHOWN_NANOS && !addresses.contains(heard.address))
                .forEach(lost -> all.add(new NodeStatus(lost.name(), "lost", wall(lost.atNanos))));
        return all;
    }

    /** The last so many slots, oldest first. */
    synchronized List<Point> of(String policy, int slots) {
        long now = clock.nanos();
        long last = now / NodeHistory.SLOT_NANOS;
        return LongStream.rangeClosed(last - slots + 1, last)
                .mapToObj(slot -> point(policy, slot, now))
                .toList();
    }

    private Point point(String policy, long slot, long nowNanos) {
        long start = slot * NodeHistory.SLOT_NANOS;
        long end = Math.min(nowNanos, start + NodeHistory.SLOT_NANOS);
        int expected = 1;
        int complete = 0;
        long admitted = 0;
        long refused = 0;
        for (Heard heard : byNode.values()) {
            NodeHistory node = heard.history.orElse(null);
            if (node != null && node.firstSlot() <= slot && slot <= node.lastSlot()) {
                int index = (int) (slot - node.firstSlot());
                NodeHistory.Calls calls = node.byPolicy().get(policy);
                admitted += calls == null ? 0 : calls.admitted().get(index);
                refused += calls == null ? 0 : calls.refused().get(index);
                expected = Math.max(expected, node.nodes().get(index));
                // A report from a server can be a beat or two old.
                complete += node.nodes().get(index) > 0 && heard.atNanos > end - NodeHistory.SLOT_NANOS / 5 ? 1 : 0;
            }
        }
        boolean known = complete >= expected;
        return new Point(wall(start), (double) (end - start) / 1e9, known ? admitted : null, known ? refused : null);
    }

    private Instant wall(long nanos) {
        return Instant.now().minusNanos(clock.nanos() - nanos).truncatedTo(ChronoUnit.SECONDS);
    }

    /** Infinispan adds its version to a member's name. */
    private static String addressOf(Object node) {
        return node.toString().replaceFirst("\\(.*", "");
    }
}
