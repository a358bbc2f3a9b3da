package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.Map;
import java.util.Set;

/**
 * The part of a policy that administration sets: whether callers are counted, and single callers' own limits.
 *
 * @param counted whether calls are counted by caller, to find the busiest
 * @param ownLimits those that an operator has given to single callers, by their buckets
 * @param partial the callers whose own limits replace only a part of what their plan gives them
 * @param mayWait whether any of those can make a call wait
 */
public record LiveCallers(boolean counted, Map<BucketKey, Limits> ownLimits, Set<BucketKey> partial, boolean mayWait) {
    public static final LiveCallers NONE = of(false, Map.of(), Set.of());

    public static LiveCallers of(boolean counted, Map<BucketKey, Limits> ownLimits, Set<BucketKey> partial) {
        return new LiveCallers(
                counted,
                Map.copyOf(ownLimits),
                Set.copyOf(partial),
                ownLimits.values().stream().anyMatch(Limits::mayWait));
    }

    /** The limits of a caller who would otherwise have the usual ones. */
    public Limits limitsOf(BucketKey caller, Limits usual) {
        Limits own = ownLimits.get(caller);
        return own == null ? usual : partial.contains(caller) ? usual.replacing(own) : own;
    }

    /** Whether callers must be told apart, even under a policy that has only a global limit. */
    public boolean needKeys() {
        return counted || !ownLimits.isEmpty();
    }
}
