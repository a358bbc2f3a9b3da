package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The answer to a call. */
public sealed interface LimitResult {

    /**
     * The call may start now.
     *
     * @param tickets one for each request, in order
     */
    record Admitted(List<Ticket> tickets) implements LimitResult {}

    /**
     * The call must not start, and has been charged nothing.
     *
     * @param request the one whose policy refused
     * @param retryAfterNanos when every bucket of the call has room again; 0 if waiting will not help
     * @param own the decision of the caller's own bucket, if that is what refused
     */
    record Refused(
            LimitRequest request,
            ResolvedCaller resolved,
            boolean isGlobal,
            Refusal.Kind kind,
            long retryAfterNanos,
            @Nullable Decision own)
            implements LimitResult, Refusal {

        private static final int SERVICE_UNAVAILABLE = 503;

        @Override
        public String policy() {
            return request.policy().name();
        }

        @Override
        public Refusal.Reason reason() {
            return switch (kind) {
                case STORE -> Refusal.Reason.UNAVAILABLE;
                case BLOCKED -> Refusal.Reason.BLOCKED;
                default -> retryAfterNanos == 0 ? Refusal.Reason.NEVER_FITS : Refusal.Reason.EXHAUSTED;
            };
        }

        @Override
        public boolean isShadow() {
            return request.policy().isShadow();
        }

        @Override
        public Optional<Duration> retryAfter() {
            return retryAfterNanos == 0 ? Optional.empty() : Optional.of(Duration.ofNanos(retryAfterNanos));
        }

        @Override
        public int status() {
            return kind == Refusal.Kind.STORE
                            || (request.outgoing() && request.policy().ownStatus() == null)
                    ? SERVICE_UNAVAILABLE
                    : request.policy().status();
        }

        @Override
        public String caller() {
            return resolved.text();
        }

        /** Leaves out the caller's key, which may be a secret. */
        @Override
        public String toString() {
            return "Refusal[policy=" + policy() + ", kind=" + kind + ", reason=" + reason() + ", global=" + isGlobal
                    + "]";
        }

        /** Whether this is the first refusal by the caller's own bucket, under a policy that answers that with a lockout. */
        boolean startsLockout(Clock clock) {
            Policy policy = request.policy();
            return policy.hasLockout()
                    && !policy.countFailures()
                    && request.mayLockOut()
                    && own != null
                    && own.state().pausedNanos(clock.nanos()) == 0;
        }

        /** This refusal, once an attempt at a lockout has left the caller's bucket in that state. */
        Refused after(BucketState locked, long nowNanos) {
            long wait = locked.pausedNanos(nowNanos);
            return wait == 0
                    ? this
                    : new Refused(
                            request,
                            resolved,
                            isGlobal,
                            Refusal.Kind.LOCKOUT,
                            Math.max(retryAfterNanos, wait),
                            new Decision.Refused(requireNonNull(own).limits(), locked, wait));
        }

        Refused withRetryAfterAtLeast(long nanos) {
            return nanos <= retryAfterNanos || reason() == Refusal.Reason.NEVER_FITS
                    ? this
                    : new Refused(request, resolved, isGlobal, kind, nanos, own);
        }
    }
}
