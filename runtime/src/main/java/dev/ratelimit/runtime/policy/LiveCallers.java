package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HashMap;
import java.util.Map;

/**
 * The part of a policy that administration sets: whether callers are counted, and single callers' own limits.
 *
 * @param counted whether calls are counted by caller, to find the busiest
 * @param ownLimits by the callers' buckets
 * @param mayWait whether any of those can make a call wait
 */
public record LiveCallers(boolean counted, Map<BucketKey, OwnLimits> ownLimits, boolean mayWait) {

    public static final LiveCallers NONE = of(false, Map.of());

    public static LiveCallers of(boolean counted, Map<BucketKey, OwnLimits> ownLimits) {
        return new LiveCallers(
                counted,
                Map.copyOf(ownLimits),
                ownLimits.values().stream().flatMap(OwnLimits::all).anyMatch(Limits::mayWait));
    }

    public LiveCallers withoutBlocks() {
        Map<BucketKey, OwnLimits> unblocked = new HashMap<>(ownLimits);
        unblocked.replaceAll((caller, own) -> new OwnLimits(own.whole(), own.parts(), false));
        return of(counted, unblocked);
    }

    public boolean blocks(BucketKey caller) {
        OwnLimits own = ownLimits.get(caller);
        return own != null && own.blocked();
    }

    /** Whether callers must be told apart, even under a policy that has only a global limit. */
    public boolean needKeys() {
        return counted || !ownLimits.isEmpty();
    }
}
