package dev.ratelimit.runtime.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.time.SteadyClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WallClockVoteTest {
    private static final long MONTH = Duration.ofDays(31).toNanos();

    private final List<Node> nodes = new ArrayList<>();

    /** All have the same cluster time. */
    private final class Node extends DirectPeers {
        final SteadyClock clock = new SteadyClock();
        WallClockVote vote;

        Node() {
            super(nodes);
        }

        /** Moves the buckets' time alone, which leaves the wall clock behind by as much. */
        void putWallBack(long nanos) {
            clock.catchUp(clock.nanos() + nanos);
        }

        long daysBehind() {
            return Math.round((double) (new SteadyClock().wallOffsetNanos() - clock.wallOffsetNanos())
                    / (double) Duration.ofDays(1).toNanos());
        }
    }

    private Node join(long wallBehindNanos) {
        Node node = new Node();
        node.putWallBack(wallBehindNanos);
        nodes.add(node);
        node.vote = WallClockVote.start(new PeerBoard(node), node, node.clock);
        return node;
    }

    private List<Long> daysBehindAfterARound() {
        nodes.forEach(node -> node.vote.announce());
        return nodes.stream().map(Node::daysBehind).toList();
    }

    @Test
    void aJoinerTakesTheClustersWallClockAtOnce() {
        join(0);

        assertThat(join(MONTH).daysBehind()).isZero();
        assertThat(daysBehindAfterARound()).containsOnly(0L);
    }

    @Test
    void oneOfTwoCannotStepItButBothCan() {
        Node oldest = join(0);
        Node other = join(0);

        oldest.putWallBack(MONTH);
        assertThat(daysBehindAfterARound()).containsOnly(0L);
        other.putWallBack(MONTH);
        daysBehindAfterARound();
        assertThat(daysBehindAfterARound()).containsOnly(31L);
    }

    @Test
    void aMajorityOutvotesTheOldest() {
        join(MONTH);
        join(0);
        join(0);

        assertThat(daysBehindAfterARound()).containsOnly(0L);
    }
}
