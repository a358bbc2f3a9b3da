package dev.ratelimit.runtime.store.shares;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.ForwardingStore;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.codec.ShareCodec;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's store with local shares. A call takes from this node's share if it can. Any write to such a bucket first
 * recalls all nodes' shares, and carries an {@link Op.Recall} with their uses. If the recall turns out too short for the
 * level that the write would leave, the write has no effect, and is sent again after a longer one. A recall ends by itself.
 *
 * <p>The store's client sends one write for a bucket at a time. A write that it has given up may still overlap with the
 * next, which is harmless: each holds a recall of its own, and the bucket counts a use once.
 */
public final class LocalShares extends ForwardingStore {
    private static final long SHORTEST_RECALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_ATTEMPTS = 8;

    private final Map<BucketKey, Long> recalledUntil = new ConcurrentHashMap<>();
    private final LongAdder admitted = new LongAdder();
    private final Peers peers;
    private final Clock clock;
    private final long maxShares;
    private final ShareTable table;
    private final ShareAgreement agreement;
    private final Recaller recaller;

    private interface Sender {
        CompletionStage<@Nullable BucketState> send(BucketKey key, Write write);
    }

    /** @param policies the names of those that use shares, on which all nodes must agree */
    public LocalShares(
            SharedStore store, Peers peers, Clock clock, Set<String> policies, long maxShares, Duration timeout) {
        super(store);
        this.peers = peers;
        this.clock = clock;
        this.maxShares = maxShares;
        this.table = new ShareTable(maxShares);
        this.agreement = new ShareAgreement(
                peers, table, List.copyOf(new TreeSet<>(policies)).hashCode());
        this.recaller = new Recaller(
                peers, agreement, table, clock, Math.min(timeout.toNanos() / 2, ShareAgreement.PERMISSION_NANOS));
    }

    /** The node must not write before this completes, or a second has passed: until then it does not know whom to recall from. */
    public CompletableFuture<?> start() {
        peers.listen(this::receive);
        tick();
        return agreement.firstRound();
    }

    @Override
    public Decision.@Nullable Granted takeFromLocalShare(BucketRef bucket, long cost, long nowNanos) {
        Decision.Granted granted = take(bucket, cost, nowNanos);
        if (granted != null) {
            admitted.increment();
        }
        return granted;
    }

    private Decision.@Nullable Granted take(BucketRef bucket, long cost, long nowNanos) {
        ShareTerms terms = bucket.limits().shareTerms();
        int parts = terms == null ? 0 : agreement.parts(terms, nowNanos);
        return terms == null || parts == 0 || !isUsable()
                ? null
                : table.take(bucket, terms, parts, cost, nowNanos, settlement -> settle(bucket, settlement));
    }

    /** A debit is one more use of the share, if it fits there. */
    private @Nullable Op settle(BucketRef bucket, Op settlement) {
        if (settlement instanceof Op.Debit debit) {
            return take(bucket, debit.tokens(), clock.nanos()) == null ? debit : null;
        }
        Op refund = table.giveBack(bucket.key(), (Op.GiveBack) settlement);
        return peers.hasEarlierRelease() ? null : refund;
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        return write.limits().shareTerms() == null ? super.apply(key, write) : apply(key, write, super::apply);
    }

    @Override
    public CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
        return write.limits().shareTerms() == null
                ? super.applyAlone(key, write)
                : apply(key, write, super::applyAlone);
    }

    private CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write, Sender sender) {
        // Beside an earlier release all shares have stopped, and what they spent is forgotten.
        if (peers.hasEarlierRelease()
                || !agreement.mayBeInUse(requireNonNull(write.limits().shareTerms()), write.nowNanos())) {
            return sender.send(key, write).thenApply(met -> {
                long halfEmpty = write.applyTo(met).state().halfEmptyAt(write.limits());
                table.noteRecall(new ShareMessage.Hold(key, halfEmpty), write.nowNanos());
                return met;
            });
        }
        long until = recalledUntil.getOrDefault(key, 0L);
        return until > write.nowNanos()
                ? attempt(key, write, sender, new Op.Recall(until, List.of()), 1)
                : recallAndAttempt(key, write, sender, firstRecall(key, write), 1);
    }

    private CompletionStage<@Nullable BucketState> recallAndAttempt(
            BucketKey key, Write write, Sender sender, long until, int attempt) {
        return recaller.recall(new ShareMessage.Hold(key, until), write.limits(), recalledUntil.getOrDefault(key, 0L))
                .thenCompose(uses -> attempt(key, write, sender, new Op.Recall(until, uses), attempt));
    }

    /** Joins another node's recall if there is one. If each node added time of its own, a caller would never return to shares. */
    private long firstRecall(BucketKey key, Write write) {
        long held = table.heldUntil(key);
        return held > clock.nanos() ? held : withSpare(0, write);
    }

    private long withSpare(long neededNanos, Write write) {
        long refill = requireNonNull(write.limits().shareTerms()).refillNanos();
        return Math.max(neededNanos, clock.nanos()) + Math.max(SHORTEST_RECALL_NANOS, refill / 2);
    }

    /** Answers with the state after the uses, on which the write gives the decisions that the owner made. */
    private CompletionStage<@Nullable BucketState> attempt(
            BucketKey key, Write write, Sender sender, Op.Recall recall, int attempt) {
        if (peers.hasEarlierRelease()) {
            return sender.send(key, write);
        }
        return sender.send(key, write.after(recall)).thenCompose(met -> {
            BucketState replayed = recall.replay(met, write.limits());
            long needed = write.applyTo(replayed).state().halfEmptyAt(write.limits());
            if (needed >= recall.untilNanos()) {
                return attempt < MAX_ATTEMPTS
                        ? recallAndAttempt(key, write, sender, withSpare(needed, write), attempt + 1)
                        : failedFuture(new TimeoutException("no recall lasted long enough"));
            }
            if (recalledUntil.size() < maxShares) {
                recalledUntil.merge(key, recall.untilNanos(), Math::max);
            }
            return completedFuture(replayed);
        });
    }

    private void receive(Object member, byte[] bytes) {
        ShareMessage message = ShareCodec.decode(bytes);
        if (message instanceof ShareMessage.Hello hello) {
            peers.send(member, ShareCodec.encode(agreement.answer(member, hello)));
        } else if (message instanceof ShareMessage.HelloReply reply) {
            agreement.answered(member, reply, clock.nanos());
        } else if (message instanceof ShareMessage.RecallRequest recall) {
            peers.send(member, ShareCodec.encode(recaller.answer(recall)));
        } else if (message instanceof ShareMessage.RecallReply reply) {
            recaller.answered(member, reply);
        }
    }

    /** Renews the permission and keeps the recalls' deadlines. It is to be called every few milliseconds. */
    public void tick() {
        long now = clock.nanos();
        agreement.tick(now);
        recaller.tick(now);
    }

    /** Frees the records and recalls that no longer matter. It is to be called about once a second. */
    public void dropExpired() {
        long now = clock.nanos();
        table.sweep(now);
        recalledUntil.values().removeIf(until -> until < now);
    }

    /** The calls that this node has admitted from its shares. */
    public long admitted() {
        return admitted.sum();
    }

    /** The times that this node has recalled a bucket's shares. */
    public long recalls() {
        return recaller.recalls();
    }

    /** The fallback gives this node its part of what is left. So each use counts as if every node had made it. */
    @Override
    public @Nullable BucketState localCopy(BucketRef bucket) {
        List<Op.Use> uses = table.uses(bucket.key()).stream()
                .map(use -> new Op.Use(use.atNanos(), use.tokens() * fallbackNodes()))
                .toList();
        return new Op.Recall(0, uses).replay(super.localCopy(bucket), bucket.limits());
    }

    @Override
    public long keys() {
        return super.keys() + table.size();
    }

    @Override
    public CompletionStage<Void> clear() {
        table.clear();
        return super.clear();
    }
}
