package dev.ratelimit.runtime.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The buckets of a node that is alone. Every decision is exact and made inline.
 *
 * <p>Each bucket is a cell holding an immutable state, changed by compare-and-set, so the cache is written only to add
 * or drop a cell. The sweeper marks a cell before dropping it, and a thread that meets the mark starts over, so no
 * charge is lost with it. A charge that races with an eviction is lost with the evicted bucket.
 */
public final class LocalStore implements BucketStore {

    /** The cache's value type. */
    public static final class Cell extends AtomicReference<@Nullable BucketState> {
        private static final long serialVersionUID = 1L;
    }

    private static final BucketState DROPPED = new BucketState(0, 0, List.of(), new History(0, 0, List.of(), 0));

    private final ConcurrentMap<BucketKey, Cell> perKey;
    private final ConcurrentMap<BucketKey, Cell> global = new ConcurrentHashMap<>();
    private final Clock clock;
    private final AtomicLong stamps = new AtomicLong();

    /** @param perKey a bounded cache, in which reading counts as use */
    public LocalStore(ConcurrentMap<BucketKey, Cell> perKey, Clock clock) {
        this.perKey = perKey;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Answer> take(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos) {
        Cell cell = cell(bucket.key());
        while (true) {
            BucketState stored = cell.get();
            if (isDropped(stored)) {
                cell = replace(bucket.key(), cell);
                continue;
            }
            Decision decision = new Bucket(stored, bucket.limits(), nowNanos).take(charge);
            if (decision instanceof Decision.Refused || cell.compareAndSet(stored, decision.state())) {
                return completedFuture(new Answer(decision, bucket.limits(), Answer.Source.BUCKET));
            }
        }
    }

    @Override
    public @Nullable Answer knownRefusal(BucketRef bucket, Charge charge, long nowNanos) {
        Cell cell = cellsOf(bucket.key()).get(bucket.key());
        BucketState stored = cell == null ? null : cell.get();
        long wait = new Bucket(stored, bucket.limits(), nowNanos).nanosUntilFits(charge);
        return stored == null || wait == 0
                ? null
                : new Answer(new Decision.Refused(stored, wait), bucket.limits(), Answer.Source.BUCKET);
    }

    @Override
    public boolean remembersRefusals() {
        return false;
    }

    @Override
    public CompletableFuture<?> lookAhead(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos) {
        return completedFuture(null);
    }

    @Override
    public CompletableFuture<?> correct(BucketRef bucket, Answer granted, long difference, long sinceNanos) {
        return apply(bucket, Op.correcting((Decision.Granted) granted.decision(), difference));
    }

    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op) {
        Cell cell = cell(bucket.key());
        while (true) {
            BucketState stored = cell.get();
            if (isDropped(stored)) {
                cell = replace(bucket.key(), cell);
                continue;
            }
            Write write = new Write(bucket.limits(), clock.nanos(), stamps.incrementAndGet(), false, List.of(op));
            Write.Result result = write.applyTo(stored);
            if (!result.mustStore() || cell.compareAndSet(stored, result.state())) {
                return completedFuture(result.state());
            }
        }
    }

    @Override
    public CompletableFuture<Void> clear() {
        perKey.clear();
        global.clear();
        return completedFuture(null);
    }

    @Override
    public void sweep() {
        // A thread may have read the clock a moment ago and not yet reached its cell.
        long before = clock.nanos() - TimeUnit.SECONDS.toNanos(1);
        for (Map.Entry<BucketKey, Cell> entry : perKey.entrySet()) {
            BucketState stored = entry.getValue().get();
            if ((stored == null || stored.isExpired(before)) && entry.getValue().compareAndSet(stored, DROPPED)) {
                perKey.remove(entry.getKey(), entry.getValue());
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isDropped(@Nullable BucketState state) {
        return state == DROPPED;
    }

    private ConcurrentMap<BucketKey, Cell> cellsOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }

    private Cell cell(BucketKey key) {
        ConcurrentMap<BucketKey, Cell> cells = cellsOf(key);
        Cell cell = cells.get(key);
        if (cell != null) {
            return cell;
        }
        Cell fresh = new Cell();
        return Objects.requireNonNullElse(cells.putIfAbsent(key, fresh), fresh);
    }

    private Cell replace(BucketKey key, Cell dropped) {
        perKey.remove(key, dropped);
        return cell(key);
    }
}
