package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A caller under one policy.
 *
 * @param bucket the name of its own bucket
 * @param values one for each source of the key; null if it is missing or an address
 * @param missing the first source of the key that has no value, and for which the address stands in
 * @param limits those of its own bucket, after plans and overrides
 * @param plan the name of the plan that gave those limits, if one did
 * @param isExempt whether the policy does not apply to this caller at all
 */
public record ResolvedCaller(
        BucketKey bucket,
        List<@Nullable String> values,
        @Nullable Address address,
        @Nullable KeySource missing,
        Limits limits,
        @Nullable String plan,
        Unknown unknown,
        boolean isExempt) {
    private static final int MAX_SHOWN = 256;

    /** What the application's beans have failed to say. */
    public enum Unknown {
        NOTHING,
        /** The address stands in for the key, so the bucket may not be the caller's. */
        KEY,
        /** The same under a policy with a quota, where a call in the wrong bucket would count for the whole period. */
        KEY_OF_A_QUOTA,
        /** The bucket is the caller's, but {@code per-key} stands in for the plan's limits. */
        PLAN;

        public boolean isKey() {
            return this == KEY || this == KEY_OF_A_QUOTA;
        }
    }

    public @Nullable String first() {
        return values.isEmpty() ? null : values.get(0);
    }

    /** Every part of the key. The address stands in for one that is missing. */
    public List<String> keys() {
        return values.stream().map(this::orAddress).toList();
    }

    private String orAddress(@Nullable String value) {
        return value != null ? value : address != null ? address.toString() : "";
    }

    /** Whether a call must get a 503 because a bean has failed. A failure never lifts a limit, nor blocks a caller. */
    public boolean isTooUncertain() {
        return unknown == Unknown.KEY_OF_A_QUOTA || (unknown == Unknown.PLAN && !limits.hasBucket());
    }

    /** @param hints those with which this caller was resolved */
    public boolean isLoggedIn(CallerHints hints) {
        return first() != null && hints.sources().get(0).namesUser();
    }

    /** The key, for people to read. */
    public String text() {
        String text = orAddress(first());
        return text.length() <= MAX_SHOWN ? text : text.substring(0, MAX_SHOWN);
    }

    ResolvedCaller with(Limits newLimits, @Nullable String newPlan) {
        return new ResolvedCaller(bucket, values, address, missing, newLimits, newPlan, unknown, isExempt);
    }

    ResolvedCaller withUnknown(Unknown what) {
        return new ResolvedCaller(bucket, values, address, missing, limits, plan, what, isExempt);
    }

    ResolvedCaller exempt() {
        return new ResolvedCaller(bucket, values, address, missing, limits, plan, unknown, true);
    }
}
