package dev.ratelimit.runtime.store.node;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.StoreControl;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.Uncounted;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A node's side of a cluster or a server. A call is answered from a local share, a remembered refusal or a lease if it can. Otherwise it
 * goes through the {@link BucketWriter}. If that gets no answer in time, the {@link Fallback} decides.
 *
 * <p>This class only routes: all state is in the {@link NodeBucket}s, each with its own lock. Deadlines are kept by {@link #tick}
 * instead of a timer for each write, so they are late by up to one tick.
 */
public final class NodeStore implements Buckets, StoreControl {

    /** How often {@link #tick} is to be called. */
    public static final Duration TICK = Duration.ofMillis(20);

    private static final long SWEEP_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int CATCH_UPS_PER_SWEEP = 1024;
    private static final long LEAST_ROOM = 20_000;

    private final Backend backend;
    private final Topology topology;
    private final Clock clock;
    private final Timeouts timeouts;

    private final NodeBuckets buckets;
    private final @Nullable LocalShares shares;
    private final OutageDetector outages;
    private final Fallback fallback;
    private final BucketWriter writer;
    private final UnsentWrites unsent;
    private long nextSweepNanos;
    private volatile boolean stopping;

    /**
     * @param sharing null on a server
     * @param random used by several threads
     */
    public NodeStore(
            Backend backend,
            Topology topology,
            LocalShares.@Nullable Options sharing,
            Clock clock,
            Timeouts timeouts,
            long maxKeys,
            RandomGenerator random) {
        this.backend = backend;
        this.topology = topology;
        this.clock = clock;
        this.timeouts = timeouts;

        // Only half, because the store's own buckets stay on the heap during an outage.
        this.buckets = new NodeBuckets(Math.max(LEAST_ROOM, maxKeys / 2));
        this.shares = sharing == null
                ? null
                : new LocalShares(
                        sharing,
                        backend,
                        topology,
                        new ShareRecords(buckets, new LocalShare.Room(sharing.maxShares())),
                        clock,
                        timeouts.fast());
        BucketWriter.Sender sender = shares == null ? backend::apply : shares::apply;
        this.outages = new OutageDetector(topology, sender, clock, timeouts);
        this.unsent = new UnsentWrites(buckets, clock);
        this.fallback = new Fallback(backend, topology, buckets, clock);
        this.writer = new BucketWriter(buckets, sender, outages, unsent, clock, random);
    }

    @Override
    public CompletableFuture<Decision> take(BucketRef whole, Op.Take take, long nowNanos, long sinceNanos) {
        if (stopping && whole.limits().hasQuota()) {
            return orUnavailable(null);
        }
        BucketRef bucket = onThisSide(whole, take);
        NodeBucket found = buckets.get(bucket.key());
        Decision local = shares == null ? null : shares.take(found, bucket, take.cost(), nowNanos);
        local = local != null ? local : refusalOrLease(found, bucket, take, nowNanos);
        if (local != null) {
            return completedFuture(withTrueWait(local, whole, take));
        }
        if (!outages.mayWrite(bucket)) {
            Decision alone =
                    buckets.<@Nullable Decision>locked(found, here -> fallback.decide(here, whole, take, nowNanos));
            unsent.mayExist();
            return orUnavailable(alone);
        }
        local = found.fallback == null
                ? null
                : buckets.<@Nullable Decision>locked(
                        found, here -> fallback.capAfterOutage(here, whole, take, nowNanos));
        if (local != null) {
            return completedFuture(local);
        }
        if (shares != null) {
            shares.countWrite(bucket);
        }
        PendingOp op = writer.submit(found, new PendingOp(bucket, take, take, deadline(bucket, sinceNanos)));
        CompletableFuture<Decision> stored =
                bucket.equals(whole) ? op : op.thenApply(answer -> withTrueWait(answer, whole, take));
        return stored.exceptionallyCompose(failure -> decideWithoutAnswer(found, whole, op, take));
    }

    private @Nullable Decision refusalOrLease(NodeBucket found, BucketRef bucket, Op.Take take, long nowNanos) {
        Decision refused = found.refusal(bucket.limits(), take, nowNanos);
        if (refused != null || bucket.limits().largestLease().tokens() == 0) {
            return refused;
        }
        Decision leased = buckets.<@Nullable Decision>locked(
                found, here -> here.known().countAndSpend(bucket.limits(), take.cost(), nowNanos));
        KnownBucket known = found.known;
        if (leased != null && known != null && known.isLeaseLow() && found.inFlight() == null) {
            // Any write fetches the next lease.
            writer.submit(found, new PendingOp(bucket, new Op.Read(), deadline(bucket, nowNanos)));
        }
        return leased;
    }

    /** The write may still land. Its tokens then go back, unless the call was let through and charged nowhere else. */
    private CompletableFuture<Decision> decideWithoutAnswer(
            NodeBucket found, BucketRef whole, PendingOp op, Op.Take take) {
        LongConsumer refund = tokens -> op.lateAnswer.thenAccept(late -> {
            if (late instanceof Decision.Granted landed) {
                settle(whole, landed, -tokens, InProgress.NONE, clock.nanos());
            }
        });
        Decision decision = buckets.<@Nullable Decision>locked(found, here -> {
            if (!take.holds().isNone()) {
                here.calls(whole).changedHere(InProgress.NONE, InProgress.NONE, clock.nanos());
            }
            return fallback.decide(here, whole, take, clock.nanos());
        });
        unsent.mayExist();
        if (decision instanceof Decision.Granted granted && !granted.limits().hasBucket()) {
            return completedFuture(granted.issuedBy(new Uncounted(refund)));
        }
        refund.accept(take.cost());
        return orUnavailable(decision);
    }

    private long deadline(BucketRef bucket, long sinceNanos) {
        return sinceNanos + timeouts.nanosFor(bucket.limits());
    }

    private static <T> CompletableFuture<T> orUnavailable(@Nullable T answer) {
        return answer == null ? failedFuture(new StoreUnavailableException()) : completedFuture(answer);
    }

    /** During a possible split, the bucket with this side's part of the limits. A cost that could never fit that part gets the whole limits. */
    @SuppressWarnings("ReferenceEquality")
    private BucketRef onThisSide(BucketRef whole, Op.Take take) {
        Limits part = topology.nodes().onThisSide(whole.limits());
        return part == whole.limits() || !part.canEverFit(take.cost(), take.maxWaitNanos()) ? whole : whole.with(part);
    }

    /** Shortens a refusal's wait during a possible split. This side's part of a daily limit could ask for hours, but the whole limit applies again much sooner. */
    private static Decision withTrueWait(Decision decision, BucketRef whole, Op.Take take) {
        long partEndsIn = Topology.LONGEST_ON_ONE_SIDE.toNanos();
        if (!(decision instanceof Decision.Refused refused)
                || refused.retryAfterNanos() <= partEndsIn
                || refused.limits().equals(whole.limits())) {
            return decision;
        }
        BucketState state = refused.state();
        long underWhole = new Bucket(state, whole.limits(), state.atNanos()).nanosUntilFits(take);
        return new Decision.Refused(refused.limits(), state, Math.max(partEndsIn, underWhole));
    }

    @Override
    public Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos) {
        NodeBucket found = buckets.find(bucket.key());
        Decision refused = found == null || found.known == null
                ? null
                : found.refusal(onThisSide(bucket, take).limits(), take, nowNanos);
        return refused == null ? null : (Decision.Refused) withTrueWait(refused, bucket, take);
    }

    @Override
    public boolean remembersRefusals() {
        return true;
    }

    /** A bucket that has a lease or local shares in use is far from empty, and asking it would take the shares from every node. */
    @Override
    public CompletableFuture<?> lookAhead(BucketRef whole, Op.Take take, long nowNanos, long sinceNanos) {
        BucketRef bucket = onThisSide(whole, take);
        NodeBucket found = buckets.get(bucket.key());
        boolean hasTokens = (shares != null && shares.areInUse(bucket, nowNanos))
                || buckets.locked(
                        found, here -> here.known != null && here.known().leaseCovers(take.cost(), nowNanos));
        return hasTokens
                ? completedFuture(null)
                : writer.submit(found, new PendingOp(bucket, new Op.Read(), take, deadline(bucket, sinceNanos)))
                        .handle((read, failure) -> read);
    }

    @Override
    public CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos) {
        Op settlement = Op.Settlement.of(grant, difference);
        if (settlement == null) {
            return ended.isNone()
                    ? completedFuture(null)
                    : submit(bucket, new Op.Read(), ended).handle((read, failure) -> read);
        }
        // Even when the call's own time is up, the tokens are still worth sending back.
        long now = clock.nanos();
        CompletableFuture<?> sent = writer.oweIfUnanswered(submit(bucket, settlement, ended));
        return now - sinceNanos > timeouts.fast().toNanos() / 4 ? completedFuture(null) : sent;
    }

    /** In an outage, a lockout is tried on this node's part at once, and on the stored bucket later. */
    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op, InProgress ended) {
        PendingOp pending = submit(bucket, op, ended);
        if (pending.isSettlement()) {
            writer.oweIfUnanswered(pending);
        }
        if (!(op instanceof Op.Lock lock)) {
            return pending.thenApply(Decision::state);
        }
        return writer.oweIfUnanswered(pending)
                .thenCompose(done -> pending.thenApply(Decision::state))
                .exceptionallyCompose(failure ->
                        orUnavailable(buckets.<@Nullable BucketState>locked(buckets.get(bucket.key()), here -> {
                            endHere(here, pending);
                            return fallback.lock(here, bucket, lock);
                        })));
    }

    private PendingOp submit(BucketRef bucket, Op op, InProgress ended) {
        PendingOp pending = new PendingOp(bucket, op, deadline(bucket, clock.nanos()));
        if (!ended.isNone()) {
            pending.ended = ended;
            pending.exceptionally(failure -> {
                buckets.update(bucket.key(), here -> endHere(here, pending));
                return null;
            });
        }
        return writer.submit(buckets.get(bucket.key()), pending);
    }

    private void endHere(NodeBucket here, PendingOp failed) {
        here.calls(failed.bucket).changedHere(InProgress.NONE, failed.claimEnded(), clock.nanos());
    }

    /** Keeps deadlines, probes failed owners, and sweeps. One thread at a time calls it, and it never blocks. */
    public void tick() {
        long now = clock.nanos();
        writer.enforceDeadlines(now);
        outages.probe(now);
        if (shares != null) {
            shares.tick(now);
        }
        if (now >= nextSweepNanos) {
            nextSweepNanos = now + SWEEP_EVERY_NANOS;
            sweepAndCatchUp(now);
        }
    }

    /** An empty write reports the calls in progress, and carries what an outage has left over. */
    private void sweepAndCatchUp(long nowNanos) {
        List<BucketRef> reports = new ArrayList<>();
        List<BucketRef> catchUps = new ArrayList<>();
        int mostCatchUps = outages.affectOwners() ? 0 : CATCH_UPS_PER_SWEEP;
        buckets.sweep(nowNanos, here -> {
            BucketRef due = here.calls == null ? null : here.calls.due(nowNanos);
            BucketRef bucket = due != null || catchUps.size() >= mostCatchUps ? due : here.unsent();
            if (bucket != null && here.inFlight() == null && outages.mayWrite(bucket)) {
                (due != null ? reports : catchUps).add(bucket);
            }
        });
        reports.addAll(catchUps);
        reports.forEach(bucket -> submit(bucket, new Op.Read(), InProgress.NONE));
    }

    /** Call for each bucket whose pause or debt may have begun before any running node, as one from a folder. */
    public void loaded(SavedBucket bucket) {
        if (shares != null) {
            shares.holdEverywhere(bucket.key(), bucket.state().pauseAndDebtEndAt());
        }
    }

    public SavableWrites unsentWrites() {
        return unsent;
    }

    /**
     * For a node that stops, while {@link #tick} still runs. It blocks until the store has what this node owes it, or that seems
     * hopeless. From now on a call on a quota is refused, since this node may never be able to report it.
     */
    public void finishWrites() {
        stopping = true;
        long deadline = System.nanoTime() + timeouts.exact().toNanos();
        while (topology.isUsable()
                && !(writer.isIdle() && unsent.unsent().isEmpty())
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TICK.toNanos());
        }
    }

    /** Reports the nanoseconds that each write took, from now on. */
    public void timeWrites(LongConsumer listener) {
        writer.timeWrites(listener);
    }

    /** As {@link Topology#isUsable}. */
    public boolean isUsable() {
        return topology.isUsable();
    }

    /** Null on a server. */
    public @Nullable LocalShares localShares() {
        return shares;
    }

    /** How many buckets this node has anything for. */
    int size() {
        return buckets.size();
    }

    @Override
    public StoreStatus status() {
        Backend.Size size = backend.size();
        return new StoreStatus(
                topology.nodes().reachable(), size.keys(), size.evicted(), outages.any(), outages.failures());
    }

    @Override
    public void sweep() {
        backend.sweep();
    }

    /** An answer may come in between, so the node forgets again when the store has. */
    @Override
    public CompletableFuture<Void> clear() {
        buckets.forEach(NodeBucket::clear);
        return backend.clear().thenRun(() -> buckets.forEach(NodeBucket::clear)).toCompletableFuture();
    }

    /** Closes the store, and gives up on every write that is still unanswered. */
    @Override
    public void close() {
        backend.close();
        writer.abandonAll();
    }
}
