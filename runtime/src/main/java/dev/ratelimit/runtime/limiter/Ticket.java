package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.store.Answer;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one call holds of one policy. The acquisition fills it in, one step after another, before anyone else sees it.
 * After that it may be settled from any thread, and only the first settlement counts.
 */
public final class Ticket {

    private final Limiter limiter;
    private final Claim claim;
    private @Nullable Step own;
    private @Nullable Step global;
    private long waitedNanos;
    private boolean settled;

    Ticket(Limiter limiter, Claim claim) {
        this.limiter = limiter;
        this.claim = claim;
    }

    public Claim claim() {
        return claim;
    }

    /** The time spent in queues, or that a shadow policy would have made the call spend. */
    public long waitedNanos() {
        return waitedNanos;
    }

    /** What the caller's own bucket said, if it has one. */
    public @Nullable Answer own() {
        return own == null ? null : own.granted;
    }

    /** Replaces the cost that was charged with the true one. */
    public void settle(long actualCost) {
        settle(actualCost, limiter.clock().nanos());
    }

    CompletableFuture<?> settle(long actualCost, long sinceNanos) {
        synchronized (this) {
            if (settled) {
                return completedFuture(null);
            }
            settled = true;
        }
        long difference = Math.min(actualCost, Limit.MAX_TOKENS) - claim.cost();
        return CompletableFuture.allOf(correct(own, difference, sinceNanos), correct(global, difference, sinceNanos));
    }

    private CompletableFuture<?> correct(@Nullable Step step, long difference, long sinceNanos) {
        return step == null || step.granted == null || difference == 0
                ? completedFuture(null)
                : limiter.store().correct(step.bucket, step.granted, difference, sinceNanos);
    }

    Step add(BucketKey key, Limits limits, int reservedPercent) {
        Step step = new Step(this, claim.policy().bucket(key, limits), reservedPercent);
        if (key.isGlobal()) {
            global = step;
        } else {
            own = step;
        }
        return step;
    }

    void waited(long nanos) {
        waitedNanos += nanos;
    }
}
