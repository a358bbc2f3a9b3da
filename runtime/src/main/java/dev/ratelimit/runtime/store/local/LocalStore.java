package dev.ratelimit.runtime.store.local;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.StoreControl;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.time.Clock;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The buckets of a node that is alone. Every decision is exact and made inline.
 *
 * <p>Each bucket is a cell holding an immutable state, changed by compare-and-set, so {@link Cells} is written only to add
 * or drop a cell. Reading a cell counts as use against eviction, also for a refusal. The sweeper marks a cell before
 * dropping it, and a thread that meets the mark starts over, so no charge is lost with it. A charge that races with an
 * eviction is lost with the evicted bucket.
 */
public final class LocalStore implements Buckets, StoreControl, SavableBuckets {
    private static final BucketState DROPPED = new BucketState(0, 0, List.of(), new History(0, 0, List.of(), 0));

    private final Cells cells;
    private final OwnCalls ownCalls = new OwnCalls();
    private final Clock clock;
    private final AtomicLong stamps = new AtomicLong();

    public LocalStore(long maxKeys, Clock clock) {
        this.cells = new Cells(maxKeys, clock);
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Decision> take(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        if (!take.holds().isNone()) {
            return completedFuture(ownCalls.during(
                    bucket.key(),
                    InProgress.NONE,
                    held -> write(bucket, take, held).decisions().get(0)));
        }
        return completedFuture(update(
                bucket.key(),
                stored -> new Bucket(stored, bucket.limits(), nowNanos).take(take),
                decision -> decision instanceof Decision.Granted ? decision.state() : null));
    }

    @Override
    public Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos) {
        var cell = cells.find(bucket.key());
        BucketState stored = cell == null ? null : cell.get();
        long wait = new Bucket(stored, bucket.limits(), nowNanos).nanosUntilFits(take);
        return stored == null || wait == 0 ? null : new Decision.Refused(bucket.limits(), stored, wait);
    }

    @Override
    public CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos) {
        Op settlement = requireNonNull(Op.Settlement.of(grant, difference));
        return completedFuture(
                ended.isNone() ? write(bucket, settlement, null) : writeEnding(bucket, settlement, ended));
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
        return ownCalls.during(bucket.key(), ended, held -> write(bucket, op, held));
    }

    /** @param held null leaves the bucket's calls as they are */
    private Write.Result write(BucketRef bucket, Op op, @Nullable InProgress held) {
        long now = clock.nanos();
        OpenCalls.Report own = held == null ? null : OpenCalls.Report.alone(now, held);
        return update(
                bucket.key(),
                stored -> new Write(bucket.limits(), now, stamps.incrementAndGet(), false, List.of(op), own)
                        .applyTo(stored),
                result -> result.mustStore() ? result.state() : null);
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
        cells.forEach((key, cell) -> {
            BucketState stored = cell.get();
            if (!key.isGlobal()
                    && (stored == null || stored.isExpired(before))
                    && cell.compareAndSet(stored, DROPPED)) {
                cells.remove(key, cell);
            }
        });
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void forEach(Consumer<SavedBucket> action) {
        cells.forEach((key, cell) -> {
            BucketState stored = cell.get();
            if (stored != null && stored != DROPPED) {
                action.accept(new SavedBucket(key, stored, false));
            }
        });
    }

    @Override
    public void restore(Iterator<SavedBucket> buckets) {
        buckets.forEachRemaining(saved -> update(
                saved.key(),
                stored -> stored == null ? saved.state() : stored.mostUsed(saved.state()),
                merged -> merged));
    }

    @Override
    public StoreStatus status() {
        return new StoreStatus(1, cells.size(), cells.evictions(), false, 0);
    }

    @Override
    public void close() {}

    /** @param toStore gives the state that a result leaves, or null if it changes nothing */
    @SuppressWarnings("ReferenceEquality")
    private <T> T update(
            BucketKey key, Function<@Nullable BucketState, T> change, Function<T, @Nullable BucketState> toStore) {
        while (true) {
            var cell = cells.findOrAdd(key);
            for (BucketState stored = cell.get(); stored != DROPPED; stored = cell.get()) {
                T result = change.apply(stored);
                BucketState next = toStore.apply(result);
                if (next == null || cell.compareAndSet(stored, next)) {
                    return result;
                }
            }
            cells.remove(key, cell);
        }
    }
}
