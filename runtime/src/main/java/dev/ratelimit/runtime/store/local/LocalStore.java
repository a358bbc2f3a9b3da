package dev.ratelimit.runtime.store.local;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.StoreControl;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.room.Evictor;
import dev.ratelimit.runtime.time.Clock;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The buckets of a node that is alone. Every decision is exact and made inline.
 *
 * <p>Each bucket is a {@link Cell} with a lock of its own, so the map of {@link Cells} is written only to add or drop one.
 */
public final class LocalStore implements Buckets, StoreControl, SavableBuckets, SavableWrites {
    private final Cells cells = new Cells();
    private final OwnCalls ownCalls = new OwnCalls();
    private final AtomicLong stamps = new AtomicLong();
    private final Evictor evictor;
    private final Clock clock;
    private final long epoch;

    public LocalStore(long maxKeys, Clock clock) {
        this.evictor = new Evictor(cells, maxKeys, clock);
        this.clock = clock;
        this.epoch = EpochCounts.newEpoch(clock.nanos() + clock.wallOffsetNanos());
    }

    public Evictor evictor() {
        return evictor;
    }

    @Override
    public CompletableFuture<Decision> take(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        if (!take.holds().isNone()) {
            return completedFuture(ownCalls.during(
                    bucket.key(),
                    InProgress.NONE,
                    held -> write(bucket, take, held, clock.nanos()).decisions().get(0)));
        }
        return completedFuture(
                bucket.limits().hasQuota()
                        ? write(bucket, take, null, nowNanos).decisions().get(0)
                        : takeFromRates(bucket, take, nowNanos));
    }

    /** As {@link #write}, without the lists that a write needs. */
    private Decision takeFromRates(BucketRef bucket, Op.Take take, long nowNanos) {
        return locked(bucket.key(), cell -> {
            BucketState stored = cell.state();
            Decision decision = new Bucket(stored, bucket.limits(), nowNanos).take(take);
            if (decision instanceof Decision.Refused) {
                cell.noteRefusal(nowNanos);
            } else {
                cells.replace(cell, stored, decision.state(), decision.state().isOverHalfUsed(bucket.limits()));
            }
            return decision;
        });
    }

    @Override
    public Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos) {
        Cell cell = cells.find(bucket.key());
        if (cell == null) {
            return null;
        }
        synchronized (cell) {
            BucketState stored = cell.state();
            long wait = stored == null ? 0 : new Bucket(stored, bucket.limits(), nowNanos).nanosUntilFits(take);
            if (stored == null || wait == 0) {
                return null;
            }
            cell.noteRefusal(nowNanos);
            return new Decision.Refused(bucket.limits(), stored, wait);
        }
    }

    @Override
    public CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos) {
        Op settlement = Objects.requireNonNullElseGet(Op.Settlement.of(grant, difference), Op.Read::new);
        return completedFuture(
                ended.isNone()
                        ? write(bucket, settlement, null, clock.nanos())
                        : writeEnding(bucket, settlement, ended));
    }

    @Override
    public boolean remembersRefusals() {
        return false;
    }

    @Override
    public CompletableFuture<?> lookAhead(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        return completedFuture(null);
    }

    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op, InProgress ended) {
        BucketState state = writeEnding(bucket, op, ended).state();
        return completedFuture(new Bucket(state, bucket.limits(), clock.nanos()).state());
    }

    private Write.Result writeEnding(BucketRef bucket, Op op, InProgress ended) {
        return ownCalls.during(bucket.key(), ended, held -> write(bucket, op, held, clock.nanos()));
    }

    /** @param held null leaves the bucket's calls as they are */
    private Write.Result write(BucketRef bucket, Op op, @Nullable InProgress held, long nowNanos) {
        OpenCalls.Report own = held == null ? null : OpenCalls.Report.alone(nowNanos, held);
        return locked(bucket.key(), cell -> {
            BucketState stored = cell.state();
            long stamp = op.phase() == Op.Phase.SETTLEMENT ? stamps.incrementAndGet() : 0;
            Write.Result result = new Write(
                            bucket.limits(), nowNanos, stamp, false, List.of(op), own, bucket.quotaGroup(), epoch)
                    .applyTo(stored);
            if (result.mustStore()) {
                cells.replace(cell, stored, result.state(), result.drained());
            } else if (result.drained()) {
                cell.noteRefusal(nowNanos);
            }
            return result;
        });
    }

    private <T> T locked(BucketKey key, Function<Cell, T> action) {
        while (true) {
            Cell cell = cells.find(key);
            if (cell == null) {
                evictor.trimIfFarBehind();
                cell = cells.add(key);
            }
            synchronized (cell) {
                if (!cell.dropped) {
                    return action.apply(cell);
                }
            }
        }
    }

    @Override
    public CompletableFuture<Void> clear() {
        cells.clear();
        ownCalls.clear();
        return completedFuture(null);
    }

    @Override
    public void sweep() {
        // A thread may have read the clock a moment ago and not yet reached its cell.
        long before = clock.nanos() - TimeUnit.SECONDS.toNanos(1);
        cells.dropIf(1, held -> held.state().isExpired(before));
    }

    @Override
    public Changed trackChanges() {
        return cells.trackChanges();
    }

    @Override
    public void forEach(Consumer<SavedBucket> action) {
        cells.forEach(action);
    }

    @Override
    public void restore(Iterator<SavedBucket> buckets) {
        buckets.forEachRemaining(saved -> locked(saved.key(), cell -> {
            BucketState stored = cell.state();
            cells.replace(
                    cell,
                    stored,
                    stored == null ? saved.state() : stored.merge(saved.state()),
                    cell.drained || saved.drained());
            return cell;
        }));
    }

    @Override
    public List<Unsent> unsent() {
        return List.of();
    }

    @Override
    public void restoreUnsent(List<Unsent> writes) {
        for (Unsent unsent : writes) {
            Write write = unsent.write();
            write(
                    new BucketRef(unsent.key(), write.limits(), OnStoreFailure.LOCAL).inQuotaGroup(write.quotaGroup()),
                    write.ops().get(0),
                    null,
                    clock.nanos());
        }
    }

    @Override
    public StoreStatus status() {
        return new StoreStatus(1, cells.count(), evictor.evicted(), false, 0);
    }

    @Override
    public void close() {}
}
