package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Board;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Knows whether some buckets may be only in the folders of nodes that are away or still starting. From when too many nodes are gone,
 * that holds until enough are back, and none of them says that it is loading.
 *
 * <p>Any thread may ask. The monitor lets one at a time check.
 */
public final class AbsentBuckets {
    /** How often {@link #check} is to be called. */
    static final Duration EVERY = Duration.ofMillis(200);

    private final Board board;
    private final BooleanSupplier ownersAreGone;
    private final BooleanSupplier settled;
    private volatile BooleanSupplier loading = () -> true;
    private volatile BooleanSupplier othersAreAwaited = () -> false;
    private volatile boolean absent;
    private boolean wasClear;

    AbsentBuckets(Board board, BooleanSupplier ownersAreGone, BooleanSupplier settled) {
        this.board = board;
        this.ownersAreGone = ownersAreGone;
        this.settled = settled;
        board.subscribe(
                Board.Topic.LOADING, () -> new byte[] {(byte) (loading.getAsBoolean() ? 1 : 0)}, (member, value) -> {});
    }

    /**
     * To be called once, when this node has tried its folder or has none. It blocks for up to a second.
     *
     * @param awaiting whether nodes from before a restart have yet to come
     */
    public synchronized void started(BooleanSupplier stillLoading, BooleanSupplier awaiting) {
        loading = stillLoading;
        othersAreAwaited = awaiting;
        absent = anyLoads();
    }

    public boolean mayExist() {
        return absent || areNodesAway() || loading.getAsBoolean();
    }

    /** A node that has only just joined does not answer yet, so one check that finds nothing is not enough. */
    synchronized void check() {
        absent |= areNodesAway();
        boolean clear = absent && !areNodesAway() && settled.getAsBoolean() && !anyLoads();
        absent &= !(clear && wasClear);
        wasClear = clear;
    }

    private boolean areNodesAway() {
        return ownersAreGone.getAsBoolean() || othersAreAwaited.getAsBoolean();
    }

    private boolean anyLoads() {
        return board.read(Board.Topic.LOADING).stream().anyMatch(post -> Arrays.equals(post.value(), new byte[] {1}));
    }
}
