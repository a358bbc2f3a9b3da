package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.store.Answer;
import dev.ratelimit.runtime.store.BucketRef;
import org.jspecify.annotations.Nullable;

/** One bucket of one call. */
final class Step {

    final Ticket ticket;
    final BucketRef bucket;
    private final int reservedPercent;
    /** Set when the call has its tokens and, in a queue, its turn has come. */
    @Nullable
    Answer granted;

    Step(Ticket ticket, BucketRef bucket, int reservedPercent) {
        this.ticket = ticket;
        this.bucket = bucket;
        this.reservedPercent = reservedPercent;
    }

    Charge charge() {
        Claim claim = ticket.claim();
        long maxWait = claim.maxWaitNanos();
        return new Charge(
                claim.cost(),
                maxWait == Limit.FOREVER ? maxWait : Math.max(0, maxWait - ticket.waitedNanos()),
                reservedPercent);
    }

    /**
     * Callers' buckets come before global ones, so that one caller's excess never touches what all share. Within each,
     * queues come last, so that a call does not wait only to be refused.
     */
    int rank() {
        return (bucket.key().isGlobal() ? 2 : 0) + (bucket.limits().queues() ? 1 : 0);
    }

    Outcome.Refused refusal(Outcome.Cause cause, long retryAfterNanos, @Nullable Answer answer) {
        boolean global = bucket.key().isGlobal();
        return new Outcome.Refused(ticket.claim(), global, cause, retryAfterNanos, global ? null : answer);
    }
}
