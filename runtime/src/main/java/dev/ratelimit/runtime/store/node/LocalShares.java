package dev.ratelimit.runtime.store.node;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.codec.ShareCodec;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets a node admit calls from its own part of a bucket, with no message. Any write to such a bucket first recalls all nodes' shares, and
 * carries an {@link Op.Recall} with their uses. If the recall turns out too short for the level that the write would leave, the write has no
 * effect, and is sent again after a longer one. A recall ends by itself.
 *
 * <p>Each node decides for itself whether a policy's callers, or its global bucket, {@linkplain ShareDemand are busy enough} for shares. A write goes by the claims of all
 * nodes, whatever this node's own settings are.
 *
 * <p>A node sends one write for a bucket at a time. A write that it has given up may still overlap with the next, which is harmless: each
 * has a recall of its own, and the bucket counts a use once.
 */
public final class LocalShares {

    private static final long SHORTEST_RECALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_ATTEMPTS = 8;

    /**
     * @param policies the names of those that may use shares, on which all nodes must agree
     * @param modes for each {@linkplain BucketRef#shareGroup group} that may use them, whether it does so even when it is not busy
     */
    public record Options(Peers peers, Set<String> policies, Map<Integer, Boolean> modes, long maxShares) {}

    /** Other nodes kept adding to the bucket, so that no recall lasted long enough. The store itself is good. */
    static final class RecallException extends RuntimeException {

        private static final long serialVersionUID = 1;

        RecallException() {
            super("no recall of a bucket's local shares lasted long enough");
        }
    }

    /** Settles the calls that a share has admitted. */
    private final class ShareIssuer implements Decision.Issuer {

        private final BucketRef bucket;

        ShareIssuer(BucketRef bucket) {
            this.bucket = bucket;
        }

        @Override
        public @Nullable Op giveBack(Op.GiveBack giveBack) {
            return records.giveBack(bucket.key(), giveBack);
        }

        /** A debit is one more use of the share, if it fits there. */
        @Override
        public @Nullable Op debit(Op.Debit debit) {
            return use(records.buckets.get(bucket.key()), bucket, debit.tokens(), clock.nanos()) == null ? debit : null;
        }
    }

    private final Map<Integer, ShareDemand> demands = new HashMap<>();
    private final Peers peers;
    private final Backend backend;
    private final Topology topology;
    private final ShareRecords records;
    private final Clock clock;
    private final ShareAgreement agreement;
    private final Recaller recaller;

    LocalShares(
            Options options, Backend backend, Topology topology, ShareRecords records, Clock clock, Duration timeout) {
        this.peers = options.peers();
        this.backend = backend;
        this.topology = topology;
        this.records = records;
        this.clock = clock;
        options.modes().forEach((group, always) -> demands.put(group, new ShareDemand(always, clock.nanos())));
        this.agreement = new ShareAgreement(
                peers, records, List.copyOf(new TreeSet<>(options.policies())).hashCode());
        this.recaller = new Recaller(
                peers, agreement, records, clock, Math.min(timeout.toNanos() / 2, ShareAgreement.PERMISSION_NANOS));
    }

    /** The node must not write before this completes, or a second has passed: until then it does not know whom to recall from. */
    public CompletableFuture<?> start() {
        peers.listen(this::receive);
        tick(clock.nanos());
        return agreement.firstRound();
    }

    /** Tokens from this node's share; null if it has none to give. */
    @Nullable
    Decision take(NodeBucket found, BucketRef bucket, long cost, long nowNanos) {
        ShareDemand demand = demands.get(bucket.shareGroup());
        BucketState state = demand == null || !demand.isOn() ? null : use(found, bucket, cost, nowNanos);
        if (demand == null || state == null) {
            return null;
        }
        demand.admitted.increment();
        return new Decision.Granted(bucket.limits(), state, cost, 0, new ShareIssuer(bucket));
    }

    private @Nullable BucketState use(NodeBucket found, BucketRef bucket, long cost, long nowNanos) {
        ShareTerms terms = bucket.limits().shareTerms();
        ShareAgreement.Permission permission =
                terms == null ? null : agreement.permissionFor(bucket.shareGroup(), terms, nowNanos);
        return permission == null || !topology.isUsable()
                ? null
                : records.take(found, bucket, permission, cost, nowNanos);
    }

    /** Call when a take goes to the store. */
    void countWrite(BucketRef bucket) {
        ShareDemand demand = demands.get(bucket.shareGroup());
        if (demand != null && bucket.limits().shareTerms() != null) {
            demand.written.increment();
        }
    }

    /** Whether a write to the bucket would start a recall, or prolong one that is about to end. */
    boolean areInUse(BucketRef bucket, long nowNanos) {
        ShareTerms terms = bucket.limits().shareTerms();
        return terms != null
                && agreement.mayBeInUse(bucket.shareGroup(), terms, nowNanos)
                && records.heldUntil(bucket.key()) < nowNanos + SHORTEST_RECALL_NANOS / 5;
    }

    /** As {@link Backend#apply}, after a recall if the bucket needs one. */
    CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        // Whatever the write's limits: the caller's plan may have other ones.
        holdEverywhere(key, write.pausesUntil());
        ShareTerms terms = write.limits().withShares().shareTerms();
        if (terms == null) {
            return backend.apply(key, write);
        }
        CompletionStage<@Nullable BucketState> applied =
                agreement.mayBeInUse(BucketRef.shareGroup(key, write.quotaGroup()), terms, write.nowNanos())
                        ? applyAfterRecall(key, write)
                        : backend.apply(key, write);
        return write.mayLeaveDebt()
                ? applied.<@Nullable BucketState>thenApply(met -> {
                    holdEverywhere(key, write.applyTo(met).state().pauseAndDebtEndAt());
                    return met;
                })
                : applied;
    }

    /** A pause or a debt can outlast the nodes that hold shares now, so all nodes keep it for those that come later. */
    void holdEverywhere(BucketKey key, long untilNanos) {
        if (untilNanos > clock.nanos()) {
            recaller.announce(new ShareMessage.Hold(key, untilNanos));
        }
    }

    private CompletionStage<@Nullable BucketState> applyAfterRecall(BucketKey key, Write write) {
        long until = recalledUntil(key);
        if (until > write.nowNanos()) {
            return attempt(key, write, new Op.Recall(until, List.of()), 1);
        }
        // It joins another node's recall if there is one. If each node added time of its own, a caller would never
        // return to shares.
        long held = records.heldUntil(key);
        return recallAndAttempt(key, write, held > clock.nanos() ? held : withSpare(0, write), 1);
    }

    private long recalledUntil(BucketKey key) {
        return records.buckets.locked(records.buckets.get(key), here -> here.recalledUntilNanos);
    }

    private CompletionStage<@Nullable BucketState> recallAndAttempt(
            BucketKey key, Write write, long until, int attempt) {
        return recaller.recall(new ShareMessage.Hold(key, until), write, recalledUntil(key))
                .thenCompose(uses -> attempt(key, write, new Op.Recall(until, uses), attempt));
    }

    private long withSpare(long neededNanos, Write write) {
        long refill = requireNonNull(write.limits().withShares().shareTerms()).refillNanos();
        return Math.max(neededNanos, clock.nanos()) + Math.max(SHORTEST_RECALL_NANOS, refill / 2);
    }

    /** Answers with the state after the uses, on which the write gives the decisions that the owner made. */
    private CompletionStage<@Nullable BucketState> attempt(BucketKey key, Write write, Op.Recall recall, int attempt) {
        return backend.apply(key, write.after(recall)).thenCompose(met -> {
            BucketState replayed = recall.replay(met, write.limits());
            long needed = write.applyTo(replayed).state().halfEmptyAt(write.limits());
            if (needed >= recall.untilNanos()) {
                return attempt < MAX_ATTEMPTS
                        ? recallAndAttempt(key, write, withSpare(needed, write), attempt + 1)
                        : failedFuture(new RecallException());
            }
            records.buckets.update(
                    key, here -> here.recalledUntilNanos = Math.max(here.recalledUntilNanos, recall.untilNanos()));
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

    /** Renews the permission and keeps the recalls' deadlines. */
    void tick(long nowNanos) {
        demands.values().forEach(demand -> demand.tick(nowNanos));
        agreement.tick(
                demands.entrySet().stream()
                        .filter(demand -> demand.getValue().isOn())
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toSet()),
                nowNanos);
        recaller.tick(nowNanos);
    }

    /** The calls that this node has admitted from its shares. */
    public long admitted() {
        return demands.values().stream()
                .mapToLong(demand -> demand.admitted.sum())
                .sum();
    }

    /** The times that this node has recalled a bucket's shares. */
    public long recalls() {
        return recaller.recalls();
    }
}
