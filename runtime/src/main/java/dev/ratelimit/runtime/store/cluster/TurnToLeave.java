package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Peers;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;

/**
 * Lets nodes that stop together leave one at a time, each after the buckets of the one before have all their copies again. Otherwise
 * both owners of a bucket could go at once. When every node is stopping there is nobody to hand over to, and none waits.
 *
 * <p>A node first claims the turn, and then asks the others. So of two that claim it, at least one sees the other. The younger member
 * withdraws, and the older waits until it has. A node keeps its claim until it has gone. One that does not answer counts as staying.
 */
final class TurnToLeave {
    /** For each node that goes first. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

    private static final Duration POLL = Duration.ofMillis(20);

    // Part of the wire format.
    private static final byte STAYING = 0;
    private static final byte WAITING = 1;
    private static final byte CLAIMING = 2;

    private final Board board;
    private final Peers peers;
    private final BooleanSupplier settled;
    private volatile byte own = STAYING;

    /** @param settled whether every bucket has all its copies */
    TurnToLeave(Board board, Peers peers, BooleanSupplier settled) {
        this.board = board;
        this.peers = peers;
        this.settled = settled;
        board.subscribe(Board.Topic.STOPPING, () -> new byte[] {own}, (member, value) -> {});
    }

    void await() {
        own = CLAIMING;
        int fewest = Integer.MAX_VALUE;
        long deadline = 0;
        while (!mayLeave() && !Thread.currentThread().isInterrupted()) {
            int members = peers.view().members().size();
            if (members < fewest) {
                fewest = members;
                deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
            } else if (System.nanoTime() - deadline > 0) {
                Logger.getLogger("dev.ratelimit")
                        .warn("This node leaves the rate limit cluster before its buckets have all been handed over");
                return;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    private boolean mayLeave() {
        boolean hadClaimed = own == CLAIMING;
        boolean anyStays = false;
        boolean olderClaims = false;
        boolean otherClaims = false;
        boolean isOlder = true;
        for (Board.Post post : board.read(Board.Topic.STOPPING)) {
            byte[] value = post.value();
            byte theirs = value == null || value.length == 0 ? STAYING : value[0];
            if (post.node().equals(peers.self())) {
                isOlder = false;
            } else {
                anyStays |= theirs == STAYING;
                otherClaims |= theirs == CLAIMING;
                olderClaims |= theirs == CLAIMING && isOlder;
            }
        }
        own = olderClaims ? WAITING : CLAIMING;
        return !anyStays || (hadClaimed && !otherClaims && settled.getAsBoolean());
    }
}
