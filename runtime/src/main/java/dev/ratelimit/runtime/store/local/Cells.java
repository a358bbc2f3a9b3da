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

    /** The caller holds the cell's monitor. */
    void replace(Cell cell, @Nullable BucketState stored, BucketState next, boolean drained) {
        cell.set(next);
        cell.usedNanos = next.atNanos();
        cell.drained = drained;
        // The state before counts too: a file that has it must hear of a give-back.
        if (tracksChanges
                && (isWorthSaving(next, next.atNanos()) || (stored != null && isWorthSaving(stored, next.atNanos())))) {
            noteChange(cell);
        }
    }

    SavableBuckets.Changed trackChanges() {
        tracksChanges = true;
        return action -> {
            // A cell that changes again goes to the end of the queue, so this pass stops at a mark.
            Cell end = new Cell(BucketKey.global(0, 0));
            changed.add(end);
            for (Cell cell = changed.remove(); !end.equals(cell); cell = changed.remove()) {
                SavedBucket saved;
                synchronized (cell) {
                    cell.changed = false;
                    saved = saved(cell);
                }
                action.accept(saved);
            }
        };
    }

    /** The action runs outside the cells' monitors. */
    void forEach(Consumer<SavedBucket> action) {
        forEachCell(cell -> {
            SavedBucket saved = saved(cell);
            if (!saved.state().equals(BucketState.NONE)) {
                action.accept(saved);
            }
        });
    }

    void clear() {
        forEachCell(cell -> {
            synchronized (cell) {
                drop(cell);
                if (tracksChanges) {
                    noteChange(cell);
                }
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
                synchronized (cell) {
                    if (!cell.dropped
                            && unwanted.test(new Held(cell.key, saved(cell).state(), cell.drained, cell.usedNanos))) {
                        drop(cell);
                    }
                }
            }
        }
    }

    private void forEachCell(Consumer<Cell> action) {
        global.values().forEach(action);
        perKey.values().forEach(action);
    }

    private void drop(Cell cell) {
        cell.dropped = true;
        cell.set(null);
        mapOf(cell.key).remove(cell.key, cell);
    }

    private static SavedBucket saved(Cell cell) {
        synchronized (cell) {
            return new SavedBucket(cell.key, Objects.requireNonNullElse(cell.state(), BucketState.NONE), cell.drained);
        }
    }

    private void noteChange(Cell cell) {
        if (!cell.changed) {
            cell.changed = true;
            changed.add(cell);
        }
    }

    private static boolean isWorthSaving(BucketState state, long nowNanos) {
        return state.emptyAtNanos() - nowNanos > WORTH_SAVING_NANOS;
    }

    private ConcurrentHashMap<BucketKey, Cell> mapOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
