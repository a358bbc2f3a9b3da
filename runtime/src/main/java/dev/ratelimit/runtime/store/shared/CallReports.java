package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OwnCalls;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the shared store's view of this node's calls in progress up to date. Every write to a bucket carries the node's count.
 * When no write has done so for a while, or one was lost, a report is due and the store's client sends an empty write.
 *
 * <p>Each bucket's entry changes atomically. A count that changes without a write is marked due afterwards, so an answer
 * that races with it cannot hide it.
 */
final class CallReports {
    /** Leaves time for an outage of ten seconds within {@link OpenCalls#LIFETIME_NANOS}. */
    private static final long RENEW_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record Due(BucketRef bucket, long atNanos) {}

    private final ConcurrentMap<BucketKey, Due> due = new ConcurrentHashMap<>();
    private final OwnCalls calls;
    private final Clock clock;
    private final long node;

    /** @param node tells this node's reports from others' */
    CallReports(OwnCalls calls, Clock clock, long node) {
        this.calls = calls;
        this.clock = clock;
        this.node = node;
    }

    /** For a write that is leaving with these operations; null if calls in progress play no part in the bucket. */
    OpenCalls.@Nullable Report leaving(BucketKey key, List<PendingOp> ops, long nowNanos) {
        boolean needed = due.containsKey(key);
        for (int i = 0; i < ops.size(); i++) {
            InProgress ended = ops.get(i).claimEnded();
            calls.remove(key, ended);
            needed |= !ended.isNone()
                    || (ops.get(i).op instanceof Op.Take take && !take.holds().isNone());
        }
        return needed ? new OpenCalls.Report(node, nowNanos, calls.of(key)) : null;
    }

    /** Counts a write's grants. It must come before the bucket's next write leaves. */
    void answered(SentWrite sent, Write.Result result) {
        OpenCalls.Report own = sent.write().own();
        if (own == null) {
            return;
        }
        BucketRef bucket = sent.ops().get(0).bucket;
        InProgress begun = result.decisions().stream()
                .map(decision -> decision instanceof Decision.Granted granted ? granted.held() : InProgress.NONE)
                .reduce(InProgress.NONE, InProgress::plus);
        calls.add(bucket.key(), begun);
        InProgress stored = own.held().plus(begun);
        due.compute(bucket.key(), (key, before) -> {
            if (!calls.of(key).equals(stored)) {
                return new Due(bucket, own.atNanos());
            }
            return stored.isNone() ? null : new Due(bucket, own.atNanos() + RENEW_NANOS);
        });
    }

    /** Calls have ended, or begun, without the store knowing. */
    void missed(BucketRef bucket, InProgress ended) {
        calls.remove(bucket.key(), ended);
        due.put(bucket.key(), new Due(bucket, clock.nanos()));
    }

    /** The buckets that need a write. One that has no calls is forgotten once its last report has lapsed. */
    Stream<BucketRef> due(long nowNanos) {
        due.values()
                .removeIf(entry -> nowNanos - entry.atNanos > OpenCalls.LIFETIME_NANOS
                        && calls.of(entry.bucket.key()).isNone());
        return due.values().stream().filter(entry -> entry.atNanos <= nowNanos).map(Due::bucket);
    }

    void clear() {
        calls.clear();
        due.clear();
    }
}
