package dev.ratelimit.runtime.store.shared;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.AdminChannel;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.store.Exchange;
import dev.ratelimit.runtime.store.OwnCalls;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.fallback.Fallback;
import dev.ratelimit.runtime.store.fallback.OutageDetector;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's side of a shared store. A call is answered from a local share or from {@link KnownBuckets} if it can; otherwise it
 * goes through the {@link BucketWriter}; and if that gets no answer in time, the {@link Fallback} decides.
 *
 * <p>This class only routes, and has no state of its own to guard. Deadlines are kept by {@link #tick} instead of a
 * timer for each write, so they are late by up to one tick.
 */
public final class SharedStoreClient implements BucketStore {
    /** How often {@link #tick} is to be called. */
    public static final Duration TICK = Duration.ofMillis(20);

    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int CATCH_UPS_PER_ROUND = 256;

    private final SharedStore store;
    private final Clock clock;
    private final OutageDetector outages;
    private final Fallback fallback;
    private final KnownBuckets known;
    private final CallReports reports;
    private final BucketWriter writer;
    private final OwedSettlements owed = new OwedSettlements();
    private long nextRoundNanos;

    /** @param random used by several threads */
    public SharedStoreClient(SharedStore store, Clock clock, Duration timeout, long maxKeys, RandomGenerator random) {
        this.store = store;
        this.clock = clock;
        this.outages = new OutageDetector(store, clock, timeout);
        this.known = new KnownBuckets(random);
        OwnCalls ownCalls = new OwnCalls();
        this.reports = new CallReports(ownCalls, clock, UUID.randomUUID().getMostSignificantBits());
        // The store's own buckets stay on the heap during an outage.
        this.fallback =
                new Fallback(clock, ownCalls, (maxKeys + 1) / 2, store::fallbackNodes, this::mostUsedKnownState);
        this.writer = new BucketWriter(store, clock, random, known, outages, fallback, reports);
    }

    @Override
    public CompletableFuture<Decision> take(BucketRef whole, Op.Take take, long nowNanos, long sinceNanos) {
        BucketRef bucket = onThisSide(whole, take);
        Decision local = store.takeFromLocalShare(bucket, take.cost(), nowNanos);
        local = local != null ? local : decideFromKnown(bucket, take, nowNanos);
        if (local != null) {
            return completedFuture(
                    local instanceof Decision.Refused refused ? withTrueWait(refused, whole, take) : local);
        }
        if (!outages.mayWrite(bucket)) {
            return orUnavailable(fallBack(whole, take, nowNanos));
        }
        local = fallback.refusalAfterOutage(bucket.key(), take, nowNanos);
        if (local != null) {
            return completedFuture(local);
        }
        PendingOp op = submit(bucket, take, take, sinceNanos);
        CompletableFuture<Decision> stored = bucket.equals(whole)
                ? op
                : op.thenApply(answer ->
                        answer instanceof Decision.Refused refused ? withTrueWait(refused, whole, take) : answer);
        return stored.exceptionallyCompose(failure -> decideWithoutAnswer(whole, op, take));
    }

    private @Nullable Decision decideFromKnown(BucketRef bucket, Op.Take take, long nowNanos) {
        KnownBucket state = known.forCall(bucket, nowNanos);
        if (state == null) {
            return null;
        }
        Decision decision = state.countAndDecide(bucket.limits(), take, nowNanos);
        if (decision instanceof Decision.Granted && state.isLeaseLow() && !writer.isWriting(bucket.key())) {
            // Any write fetches the next lease.
            submit(bucket, new Op.Read(), null, nowNanos);
        }
        return decision;
    }

    /** The write may still land. Its tokens then go back, unless the call was let through and charged nowhere else. */
    private CompletableFuture<Decision> decideWithoutAnswer(BucketRef whole, PendingOp op, Op.Take take) {
        LongConsumer refund = tokens -> op.lateAnswer.thenAccept(late -> {
            if (late instanceof Decision.Granted landed) {
                settle(whole, landed, -tokens, clock.nanos());
            }
        });
        Decision decision = fallback.decide(whole, take, clock.nanos());
        if (!take.holds().isNone()) {
            reports.missed(whole, InProgress.NONE);
        }
        if (decision instanceof Decision.Granted granted && !granted.limits().hasBucket()) {
            return completedFuture(granted.issuedBy(settlement -> {
                if (settlement instanceof Op.GiveBack giveBack) {
                    refund.accept(giveBack.tokens());
                }
                return null;
            }));
        }
        refund.accept(take.cost());
        return orUnavailable(decision);
    }

    private @Nullable Decision fallBack(BucketRef whole, Op.Take take, long nowNanos) {
        Decision decision = fallback.decide(whole, take, nowNanos);
        if (decision instanceof Decision.Granted granted && !granted.held().isNone()) {
            reports.missed(whole, InProgress.NONE);
        }
        return decision;
    }

    private static CompletableFuture<Decision> orUnavailable(@Nullable Decision decision) {
        return decision == null ? failedFuture(new StoreUnavailableException()) : completedFuture(decision);
    }

    private @Nullable BucketState mostUsedKnownState(BucketRef bucket) {
        BucketState seen = known.lastSeen(bucket.key());
        BucketState copy = store.localCopy(bucket);
        return seen == null ? copy : copy == null ? seen : seen.mostUsed(copy);
    }

    /** During a possible split, the bucket with this side's part of the limits. A cost that could never fit that part gets the whole limits. */
    @SuppressWarnings("ReferenceEquality")
    private BucketRef onThisSide(BucketRef whole, Op.Take take) {
        Limits part = store.onThisSide(whole.limits());
        return part == whole.limits() || !part.canEverFit(take.cost(), take.maxWaitNanos())
                ? whole
                : new BucketRef(whole.key(), part, whole.onFailure());
    }

    /** Shortens a refusal's wait during a possible split. This side's part of a daily limit could ask for hours, but the whole limit applies again much sooner. */
    private static Decision.Refused withTrueWait(Decision.Refused refused, BucketRef whole, Op.Take take) {
        long partEndsIn = SharedStore.LONGEST_ON_ONE_SIDE.toNanos();
        if (refused.retryAfterNanos() <= partEndsIn || refused.limits().equals(whole.limits())) {
            return refused;
        }
        BucketState state = refused.state();
        long underWhole = new Bucket(state, whole.limits(), state.atNanos()).nanosUntilFits(take);
        return new Decision.Refused(refused.limits(), state, Math.max(partEndsIn, underWhole));
    }

    @Override
    public Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos) {
        KnownBucket state = known.get(bucket.key());
        Decision.Refused refused =
                state == null ? null : state.refusal(onThisSide(bucket, take).limits(), take, nowNanos);
        return refused == null ? null : withTrueWait(refused, bucket, take);
    }

    @Override
    public boolean remembersRefusals() {
        return true;
    }

    @Override
    public CompletableFuture<?> lookAhead(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        KnownBucket state = known.get(bucket.key());
        return state != null && state.leaseCovers(take.cost(), nowNanos)
                ? completedFuture(null)
                : submit(onThisSide(bucket, take), new Op.Read(), take, sinceNanos)
                        .handle((read, failure) -> read);
    }

    @Override
    public CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos) {
        Op settlement = Op.settling(grant, difference);
        Op left = grant.issuer() == null ? settlement : grant.issuer().settle(settlement);
        if (left == null) {
            return ended.isNone() ? completedFuture(null) : end(bucket, ended);
        }
        // Even when the call's own time is up, the tokens are still worth sending back.
        long now = clock.nanos();
        CompletableFuture<?> sent = owed.keepIfUnanswered(submitEnding(bucket, left, ended));
        return now - sinceNanos > outages.timeoutNanos() / 4 ? completedFuture(null) : sent;
    }

    @Override
    public CompletableFuture<?> end(BucketRef bucket, InProgress ended) {
        return submitEnding(bucket, new Op.Read(), ended).handle((answer, failure) -> answer);
    }

    /** In an outage the lockout is tried on this node's share at once, and on the stored bucket later. */
    @Override
    public CompletableFuture<@Nullable BucketState> lock(BucketRef bucket, Op.Lock lock, InProgress ended) {
        if (!outages.allNodesKnowNewKinds()) {
            return end(bucket, ended).<@Nullable BucketState>thenApply(done -> null);
        }
        PendingOp pending = submitEnding(bucket, lock, ended);
        return owed.keepIfUnanswered(pending).<@Nullable BucketState>thenApply(done -> {
            if (!pending.isCompletedExceptionally()) {
                return pending.join().state();
            }
            reports.missed(bucket, pending.claimEnded());
            return fallback.lock(bucket, lock);
        });
    }

    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op) {
        return submit(bucket, op, null, clock.nanos()).thenApply(Decision::state);
    }

    private PendingOp submitEnding(BucketRef bucket, Op op, InProgress ended) {
        PendingOp pending = new PendingOp(bucket, op, null, clock.nanos() + outages.timeoutNanos());
        if (!ended.isNone()) {
            pending.ends(ended);
            pending.exceptionally(failure -> {
                reports.missed(bucket, pending.claimEnded());
                return null;
            });
        }
        return submit(pending);
    }

    private PendingOp submit(BucketRef bucket, Op op, Op.@Nullable Take asked, long sinceNanos) {
        return submit(new PendingOp(bucket, op, asked, sinceNanos + outages.timeoutNanos()));
    }

    /** What is still owed to the bucket goes first. */
    private PendingOp submit(PendingOp pending) {
        BucketRef bucket = pending.bucket;
        if (outages.mayWrite(bucket) && clock.nanos() < pending.deadlineNanos) {
            Op.Add spent = fallback.report(bucket.key());
            if (spent != null) {
                owed.add(new PendingOp(bucket, spent, null, pending.deadlineNanos));
            }
            writer.submit(owed.removeAheadOf(pending));
        } else {
            pending.giveUp();
        }
        return pending;
    }

    /** Keeps deadlines, probes failed owners, reports calls in progress, and sends what an outage has left over. One thread at a time calls it. */
    public void tick() {
        long now = clock.nanos();
        writer.enforceDeadlines(now);
        outages.probe(now);
        if (now >= nextRoundNanos) {
            nextRoundNanos = now + ROUND_NANOS;
            known.dropIdle(now, writer::isWriting);
            reports.due(now)
                    .filter(bucket -> outages.mayWrite(bucket) && !writer.isWriting(bucket.key()))
                    .toList()
                    .forEach(bucket -> apply(bucket, new Op.Read()));
            if (!outages.affectOwners()) {
                Stream.concat(owed.buckets(), fallback.spentFrom())
                        .filter(outages::mayWrite)
                        .limit(CATCH_UPS_PER_ROUND)
                        .toList()
                        .forEach(bucket -> apply(bucket, new Op.Read()));
            }
        }
    }

    @Override
    public CompletableFuture<Void> clear() {
        fallback.clear();
        owed.clear();
        reports.clear();
        return store.clear().thenRun(known::clear).toCompletableFuture();
    }

    @Override
    public void forEachUnsent(Consumer<SavedBucket> action) {
        fallback.forEachUnsent(action);
    }

    @Override
    public void sweep() {
        fallback.sweep();
        store.sweep();
    }

    @Override
    public Exchange openExchange(Exchange.Participant participant) {
        return store.openExchange(participant);
    }

    @Override
    public AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        return store.openAdminChannel(replica);
    }

    @Override
    public StoreStatus status() {
        return new StoreStatus(store.nodes(), store.keys(), store.evictions(), outages.any(), outages.failures());
    }

    @Override
    public void timeWrites(LongConsumer listener) {
        writer.timeWrites(listener);
    }

    /** Closes the store, and gives up on every write that is still unanswered. */
    @Override
    public void close() {
        store.close();
        writer.abandonAll();
    }
}
