package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.room.EvictableBuckets;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The cells in which a single node holds its buckets, and which of them are to be saved. Any thread may use it. */
final class Cells implements EvictableBuckets {
    /** No restart is quicker, so a bucket that refills in this time is not worth saving. */
    private static final long WORTH_SAVING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final ConcurrentHashMap<BucketKey, Cell> global = new ConcurrentHashMap<>();
    private final ConcurrentHashMap<BucketKey, Cell> perKey = new ConcurrentHashMap<>();
    private final Queue<Cell> changed = new ConcurrentLinkedQueue<>();
    private volatile boolean tracksChanges;

    @Nullable
    Cell find(BucketKey key) {
        return mapOf(key).get(key);
    }

    Cell add(BucketKey key) {
        return mapOf(key).computeIfAbsent(key, Cell::new);
    }

    void remove(Cell cell) {
        mapOf(cell.key).remove(cell.key, cell);
    }

    /** Says whether the cell still had that state. */
    boolean replace(Cell cell, @Nullable BucketState stored, BucketState next, boolean drained) {
        if (!cell.compareAndSet(stored, next)) {
            return false;
        }
        cell.usedNanos = next.atNanos();
        cell.drained = drained;
        // The state before counts too: a file that has it must hear of a give-back.
        if (tracksChanges
                && !cell.changed
                && (isWorthSaving(next, next.atNanos()) || (stored != null && isWorthSaving(stored, next.atNanos())))) {
            noteChange(cell);
        }
        return true;
    }

    SavableBuckets.Changed trackChanges() {
        tracksChanges = true;
        return action -> {
            // A cell that changes again goes to the end of the queue, so this pass stops at a mark.
            Cell end = new Cell(BucketKey.global(0, 0));
            changed.add(end);
            for (Cell cell = changed.remove(); !end.equals(cell); cell = changed.remove()) {
                cell.changed = false;
                action.accept(new SavedBucket(
                        cell.key, Objects.requireNonNullElse(cell.state(), BucketState.NONE), cell.drained));
            }
        };
    }

    void forEach(Consumer<Cell> action) {
        global.values().forEach(action);
        perKey.values().forEach(action);
    }

    void clear() {
        forEach(cell -> {
            cell.set(Cell.DROPPED);
            remove(cell);
            if (tracksChanges) {
                noteChange(cell);
            }
        });
    }

    @Override
    public long count() {
        return perKey.mappingCount();
    }

    @Override
    public void dropIf(long oneIn, Predicate<Held> unwanted) {
        long seen = 0;
        for (Cell cell : perKey.values()) {
            if (seen++ % oneIn == 0) {
                BucketState state = cell.state();
                Held held = new Held(
                        cell.key, Objects.requireNonNullElse(state, BucketState.NONE), cell.drained, cell.usedNanos);
                if (unwanted.test(held) && cell.compareAndSet(state, Cell.DROPPED)) {
                    remove(cell);
                }
            }
        }
    }

    private void noteChange(Cell cell) {
        cell.changed = true;
        changed.add(cell);
    }

    private static boolean isWorthSaving(BucketState state, long nowNanos) {
        return state.emptyAtNanos() - nowNanos > WORTH_SAVING_NANOS;
    }

    private ConcurrentHashMap<BucketKey, Cell> mapOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
