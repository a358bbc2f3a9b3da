package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What this node's calls in progress hold of one bucket. This is the true count. The stored bucket has only a report of it, so an
 * eviction, a reset or an outage loses no slot. Every write carries the count. When none has done so for a while, or one was lost, a
 * report is due, and the node sends an empty write.
 */
final class CallReport {

    /** Leaves time for an outage of ten seconds within {@link OpenCalls#LIFETIME_NANOS}. */
    private static final long RENEW_NANOS = TimeUnit.SECONDS.toNanos(2);

    InProgress held = InProgress.NONE;

    @Nullable
    BucketRef bucket;

    private long dueNanos;

    /** Calls have begun or ended without the store knowing. */
    void changedHere(InProgress begun, InProgress ended, long nowNanos) {
        held = held.plus(begun).minus(ended);
        dueNanos = nowNanos;
    }

    /** Counts the grants of a write that carried this report, and says whether there is anything left to report. */
    boolean answered(OpenCalls.Report sent, InProgress begun) {
        held = held.plus(begun);
        boolean storeKnows = held.equals(sent.held().plus(begun));
        dueNanos = sent.atNanos() + (storeKnows ? RENEW_NANOS : 0);
        return !storeKnows || !held.isNone();
    }

    /** The bucket, if it needs a write. */
    @Nullable
    BucketRef due(long nowNanos) {
        return dueNanos <= nowNanos ? bucket : null;
    }

    /** Whether there are no calls, and the store has forgotten the last report. */
    boolean hasLapsed(long nowNanos) {
        return held.isNone() && nowNanos - dueNanos > OpenCalls.LIFETIME_NANOS;
    }
}
