package dev.ratelimit.runtime.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The near side of a shared store: it answers what it can on this node, sends the rest in few writes, and keeps a
 * deadline. Each bucket in use has a {@link Lane}; this class finds it, and holds what the lanes share.
 *
 * <p>Deadlines are kept by {@link #tick} instead of a timer for each write, so they are late by up to one tick.
 */
public final class NearStore implements BucketStore {

    /** How often {@link #tick} is to be called. */
    public static final Duration TICK = Duration.ofMillis(20);

    private static final int MAX_WRITES_IN_FLIGHT = 20_000;
    private static final int MAX_IDLE_LANES = 20_000;
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long DRAINED_IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int OWED_PER_ROUND = 256;

    /** What the near side is set to. {@code random} is used by several threads. */
    public record Options(Duration timeout, long maxKeys, RandomGenerator random) {}

    private final Map<BucketKey, Lane> lanes = new ConcurrentHashMap<>();
    private final Set<Lane> flying = ConcurrentHashMap.newKeySet();
    private final AtomicLong lastStamp = new AtomicLong();
    private final SharedStore store;
    private final Clock clock;
    private final RandomGenerator random;
    private final long timeoutNanos;
    private final Shares shares;
    private final Outages outages;
    private volatile LongConsumer roundTrips = nanos -> {};
    private long nextRoundNanos;

    public NearStore(SharedStore store, Clock clock, Options options) {
        this.store = store;
        this.clock = clock;
        this.random = options.random();
        this.timeoutNanos = options.timeout().toNanos();
        this.shares = new Shares(options.maxKeys(), store::shares);
        this.outages = new Outages(store, clock, timeoutNanos);
    }

    @Override
    public CompletableFuture<Answer> take(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos) {
        while (true) {
            CompletableFuture<Answer> answer =
                    lane(bucket.key()).take(bucket, charge, nowNanos, sinceNanos + timeoutNanos);
            if (answer != null) {
                return answer;
            }
        }
    }

    @Override
    public @Nullable Answer knownRefusal(BucketRef bucket, Charge charge, long nowNanos) {
        Lane lane = lanes.get(bucket.key());
        return lane == null ? null : lane.knownRefusal(bucket.limits(), charge, nowNanos);
    }

    @Override
    public boolean remembersRefusals() {
        return true;
    }

    @Override
    public CompletableFuture<?> lookAhead(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos) {
        if (lane(bucket.key()).leaseCovers(charge, nowNanos)) {
            return completedFuture(null);
        }
        return submit(new Pending(bucket, new Op.Read(), charge, sinceNanos + timeoutNanos))
                .handle((read, failure) -> read);
    }

    @Override
    public CompletableFuture<?> correct(BucketRef bucket, Answer granted, long difference, long sinceNanos) {
        Decision.Granted receipt = (Decision.Granted) granted.decision();
        if (granted.source() == Answer.Source.LEASE && difference < 0) {
            lane(bucket.key()).giveBackToLease(receipt, -difference);
            return completedFuture(null);
        }
        if (granted.source() == Answer.Source.SHARE
                && (shares.correct(bucket.key(), receipt, difference, clock.nanos()) || difference < 0)) {
            return completedFuture(null);
        }
        // Even when the call's own time is up, the tokens are still worth sending back.
        Pending step = new Pending(bucket, Op.correcting(receipt, difference), null, clock.nanos() + timeoutNanos);
        CompletableFuture<?> sent = submit(step).handle((answer, failure) -> answer);
        return clock.nanos() - sinceNanos > timeoutNanos / 4 ? completedFuture(null) : sent;
    }

    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op) {
        return submit(new Pending(bucket, op, null, clock.nanos() + timeoutNanos))
                .thenApply(answer -> answer.decision().state());
    }

    @Override
    public CompletableFuture<Void> clear() {
        shares.clear();
        return store.clear().thenRun(() -> lanes.values().forEach(Lane::forget)).toCompletableFuture();
    }

    @Override
    public void sweep() {
        shares.sweep(clock.nanos());
        store.sweep();
    }

    /** Keeps deadlines, probes failed owners and drops idle lanes. One thread at a time calls it. */
    public void tick() {
        long now = clock.nanos();
        flying.forEach(lane -> lane.enforceDeadlines(now, timeoutNanos));
        outages.tick(now);
        if (now < nextRoundNanos) {
            return;
        }
        nextRoundNanos = now + IDLE_NANOS;
        long drainedIdle = lanes.size() > MAX_IDLE_LANES / 2 ? RememberedRefusal.TRUSTED_NANOS : DRAINED_IDLE_NANOS;
        lanes.values().forEach(lane -> lane.retireIfIdle(now - IDLE_NANOS, now - drainedIdle));
        if (!outages.any()) {
            shares.someOwed(OWED_PER_ROUND).forEach(bucket -> apply(bucket, new Op.Read()));
        }
    }

    /** Whether calls for some or all buckets are being decided without the store. */
    public boolean isFailing() {
        return outages.any();
    }

    /** The writes that have failed or timed out so far. */
    public long failures() {
        return outages.failures();
    }

    /** Reports the nanoseconds that each write took, from now on. */
    public void timeWrites(LongConsumer listener) {
        roundTrips = listener;
    }

    /** Gives up on every write that is still unanswered, for when the store has closed. */
    public void abandonWrites() {
        flying.forEach(lane -> lane.enforceDeadlines(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    private CompletableFuture<Answer> submit(Pending step) {
        while (true) {
            CompletableFuture<Answer> answer = lane(step.bucket.key()).submit(step, clock.nanos());
            if (answer != null) {
                return answer;
            }
        }
    }

    private Lane lane(BucketKey key) {
        Lane lane = lanes.get(key);
        return lane != null ? lane : lanes.computeIfAbsent(key, absent -> new Lane(absent, this));
    }

    boolean mayWrite(BucketKey key) {
        return !outages.affect(key) && (key.isGlobal() || flying.size() < MAX_WRITES_IN_FLIGHT);
    }

    CompletionStage<@Nullable BucketState> send(BucketKey key, Write write) {
        return store.apply(key, write);
    }

    void answered(Write write) {
        roundTrips.accept(clock.nanos() - write.nowNanos());
    }

    /** The time, with random low bits to tell nodes apart that write in the same instant. */
    long stamp(long nowNanos) {
        return lastStamp.accumulateAndGet(nowNanos + random.nextInt(1024), (last, next) -> Math.max(last + 1, next));
    }

    boolean isCrowded() {
        return lanes.size() - flying.size() > MAX_IDLE_LANES;
    }

    void retired(BucketKey key, Lane lane) {
        lanes.remove(key, lane);
    }

    long nanos() {
        return clock.nanos();
    }

    RandomGenerator random() {
        return random;
    }

    Set<Lane> flying() {
        return flying;
    }

    Shares shares() {
        return shares;
    }

    Outages outages() {
        return outages;
    }
}
