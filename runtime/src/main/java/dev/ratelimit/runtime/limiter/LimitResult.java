package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Permit;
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

/** The answer to a call. The two kinds are what an application sees as a {@link Permit} and a {@link Refusal}. */
public sealed interface LimitResult {
    /**
     * The call may start now.
     *
     * @param permits one for each request, in order
     * @param own the policies that {@link #settle(long)} may mean; null for all
     */
    record Admitted(List<PolicyPermit> permits, @Nullable List<String> own) implements LimitResult, Permit {
        public Admitted(List<PolicyPermit> permits) {
            this(permits, null);
        }

        @Override
        public void settle(long actualCost) {
            List<String> policies = own != null
                    ? own
                    : permits.stream()
                            .map(permit -> permit.policy().name())
                            .distinct()
                            .toList();
            if (policies.size() > 1) {
                throw new IllegalStateException("This permit is for several policies. Use settle(policy, actualCost)");
            }
            settle(policies.get(0), actualCost);
        }

        /** An HTTP request may hold one policy twice: what its path paid, and the rest of its endpoint's cost. */
        @Override
        public void settle(String policy, long actualCost) {
            if (actualCost < 0) {
                throw new IllegalArgumentException("A cost cannot be negative: " + actualCost);
            }
            List<PolicyPermit> held =
                    permits.stream().filter(permit -> permit.isFor(policy)).toList();
            if (held.isEmpty()) {
                throw new IllegalArgumentException("This permit is not for policy '" + policy + "'");
            }
            long left = actualCost;
            for (int i = 0; i < held.size(); i++) {
                long part = i == held.size() - 1
                        ? left
                        : Math.min(left, held.get(i).request().cost());
                held.get(i).settle(part);
                left -= part;
            }
        }

        @Override
        public Duration waited() {
            return Duration.ofNanos(permits.stream()
                    .filter(permit -> permit.policy().isEnforced())
                    .mapToLong(PolicyPermit::waitedNanos)
                    .sum());
        }

        /** The call did not run after all. */
        public void release() {
            permits.forEach(PolicyPermit::release);
        }

        /** The call is over, however it went. */
        public void end() {
            for (int i = 0; i < permits.size(); i++) {
                if (permits.get(i).policy().mayWait()) {
                    permits.get(i).end();
                }
            }
        }

        public boolean countsFailures() {
            for (int i = 0; i < permits.size(); i++) {
                if (permits.get(i).policy().countFailures()) {
                    return true;
                }
            }
            return false;
        }

        /** The call ended well, so policies that count only failures give their tokens back. */
        public void succeeded() {
            for (PolicyPermit permit : permits) {
                if (permit.policy().countFailures()) {
                    permit.settle(0);
                }
            }
        }
    }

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
            Refusal.Reason reason,
            long retryAfterNanos,
            @Nullable Decision own)
            implements LimitResult, Refusal {
        private static final int SERVICE_UNAVAILABLE = 503;

        @Override
        public String policy() {
            return request.policy().name();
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
            return reason == Refusal.Reason.UNAVAILABLE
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
            return "Refusal[policy=" + policy() + ", reason=" + reason + ", global=" + isGlobal + "]";
        }

        /** Whether this is the first refusal by the caller's own bucket, under a policy that answers that with a lockout. */
        boolean startsLockout(Clock clock) {
            Policy policy = request.policy();
            return policy.hasLockout()
                    && !policy.countFailures()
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
                            reason,
                            Math.max(retryAfterNanos, wait),
                            new Decision.Refused(requireNonNull(own).limits(), locked, wait));
        }

        Refused withRetryAfterAtLeast(long nanos) {
            return nanos <= retryAfterNanos ? this : new Refused(request, resolved, isGlobal, reason, nanos, own);
        }
    }
}
