package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;

/**
 * What the calls in progress hold, by bucket. It is kept apart from the buckets, so that an eviction or a reset loses no slot.
 * Each bucket's count changes atomically.
 */
final class OwnCalls {

    private final ConcurrentMap<BucketKey, InProgress> byBucket = new ConcurrentHashMap<>();

    /** In one step: removes what has ended, runs the action on what is left, and adds what a grant in its result holds. */
    <T> T during(BucketKey key, InProgress ended, Function<InProgress, T> action) {
        List<T> result = new ArrayList<>(1);
        byBucket.compute(key, (same, before) -> {
            InProgress held = before == null ? InProgress.NONE : before.minus(ended);
            result.add(action.apply(held));
            InProgress after = result.get(0) instanceof Decision.Granted granted ? held.plus(granted.held()) : held;
            return after.isNone() ? null : after;
        });
        return result.get(0);
    }

    void clear() {
        byBucket.clear();
    }
}
