package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.QuotaUsage;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds the thresholds of {@code notify-at}. A node that sees a quota past one marks it in the bucket, and the node whose mark
 * comes first announces it. If the store does not answer, the mark may have landed, so the node announces it too.
 */
final class Thresholds {
    private static final int MAX_UNCONFIRMED = 100_000;

    /** The ids that this node has announced without an answer. During an outage every refusal would announce them again. */
    private final Set<String> unconfirmed = ConcurrentHashMap.newKeySet();

    private final Buckets store;
    private final DecisionListener listener;

    Thresholds(Buckets store, DecisionListener listener) {
        this.store = store;
        this.listener = listener;
    }

    /** A decision under a part of the limits, as in an outage, is left to the next call. */
    void check(Charge charge, @Nullable Decision decision) {
        if (decision != null
                && applyTo(charge)
                && decision.limits().equals(charge.bucket.limits())
                && !(decision instanceof Decision.Granted granted && granted.issuer() != null)) {
            check(charge, decision.state());
        }
    }

    /** For a settlement, which has no decision. */
    void readAndCheck(Charge charge) {
        if (applyTo(charge)) {
            store.apply(charge.bucket, new Op.Read(), InProgress.NONE).thenAccept(state -> check(charge, state));
        }
    }

    private static boolean applyTo(Charge charge) {
        Policy policy = charge.ticket.policy();
        return !policy.billing().notifyAt().isEmpty()
                && policy.isEnforced()
                && charge.bucket.limits().hasQuota()
                && charge.ticket.caller().unknown() == ResolvedCaller.Unknown.NOTHING;
    }

    private void check(Charge charge, BucketState seen) {
        BucketRef bucket = charge.bucket;
        List<Integer> percents = charge.ticket.policy().billing().notifyAt();
        if (!QuotaUsage.hasNewThreshold(seen, bucket.limits(), percents)) {
            return;
        }
        Op.Announce mark = new Op.Announce(percents, ThreadLocalRandom.current().nextLong());
        store.apply(bucket, mark, InProgress.NONE).whenComplete((marked, storeFailed) -> {
            for (QuotaUsage quota : QuotaUsage.of(marked != null ? marked : seen, bucket.limits())) {
                for (int percent : marked != null ? quota.markedBy(mark) : quota.unmarked(percents)) {
                    ReachedThreshold reached = describe(charge, quota, percent);
                    if (marked != null || isFirstUnconfirmed(reached.id())) {
                        listener.reached(reached);
                    }
                }
            }
        });
    }

    private boolean isFirstUnconfirmed(String id) {
        if (unconfirmed.size() >= MAX_UNCONFIRMED) {
            unconfirmed.clear();
        }
        return unconfirmed.add(id);
    }

    private static ReachedThreshold describe(Charge charge, QuotaUsage quota, int percent) {
        BucketRef bucket = charge.bucket;
        String limit = bucket.limits().written(quota.index());
        String name = bucket.key().high() + " " + bucket.key().low() + " " + quota.days() + " " + quota.periodStart()
                + " " + percent;
        return new ReachedThreshold(
                UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).toString(),
                bucket.policy(),
                bucket.key().isGlobal() ? List.of() : charge.ticket.caller().keys(),
                limit,
                percent,
                quota.used(),
                quota.periodStart());
    }
}
