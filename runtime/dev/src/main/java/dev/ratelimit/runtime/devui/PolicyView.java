package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.policy.Policy;

/**
 * A running policy, as the simulator starts from it.
 *
 * @param perKey empty if not set, as is {@code global}
 */
public record PolicyView(
        String name,
        String perKey,
        String global,
        boolean fair,
        int reservePercent,
        double knownAfterSeconds,
        Traffic traffic) {

    static PolicyView of(Policy policy) {
        return new PolicyView(
                policy.name(),
                policy.perKey() == null ? "" : LimitText.of(policy.perKey()),
                policy.global() == null ? "" : LimitText.of(policy.global()),
                policy.fair(),
                policy.reservePercent(),
                (double) policy.knownAfter().toMillis() / 1e3,
                Traffic.against(policy.perKeyLimits(), policy.globalLimits()));
    }
}
