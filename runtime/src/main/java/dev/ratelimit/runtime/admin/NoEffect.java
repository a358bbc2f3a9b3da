package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.policy.Exempt;
import dev.ratelimit.runtime.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Tells an operator why a change will not do what it seems to. */
final class NoEffect {
    private NoEffect() {}

    static Optional<String> ofMode(Policy policy) {
        return switch (policy.mode()) {
            case ENFORCE -> Optional.empty();
            case SHADOW -> Optional.of("The policy is in shadow mode, so its limits refuse no call.");
            case DISABLED -> Optional.of("The policy is disabled, so its limits have no effect.");
        };
    }

    static Optional<String> ofPlans(Policy policy) {
        return policy.plans().allLimits().findAny().isPresent()
                        || policy.plans().asksBean()
                ? Optional.of("Callers who have a plan or an override keep those limits.")
                : Optional.empty();
    }

    static Optional<String> ofCover(StoredChange made, Layers layers, long nowNanos) {
        return layers.top()
                .filter(top -> !top.equals(made) && !top.partial())
                .map(top -> "The change to '" + top.value() + "' lies on top of this one until "
                        + ChangeView.of(top, nowNanos)
                                .until()
                                .map(Instant::toString)
                                .orElse("it is undone") + ".");
    }

    /** An exempt caller's calls are not counted, so a caller who was seen is not exempt. */
    static Optional<String> ofExemption(Policy policy, ManagedCaller.Known known) {
        if (known.exempt()) {
            return Optional.of("This address is exempt from the policy, so no limit applies to it.");
        }
        Exempt exempt = policy.exempt();
        boolean mayBe = !exempt.roles().isEmpty() || (!exempt.ranges().isEmpty() && !known.byAddress());
        return mayBe && !known.seen()
                ? Optional.of(
                        "The policy exempts some roles or addresses. If this caller has one of them, no limit applies.")
                : Optional.empty();
    }

    static String ofLockout(Duration left) {
        return "The caller stays locked out or paused for "
                + left.plusMillis(999).toSeconds() + " s. A reset ends that.";
    }
}
