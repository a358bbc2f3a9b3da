package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What this node's calls in progress hold, by bucket. This is the true count: the stored buckets have only reports of it, so
 * an eviction, a reset or an outage loses no slot. Each bucket's count changes atomically.
 */
public final class OwnCalls {
    private final ConcurrentMap<BucketKey, InProgress> byBucket = new ConcurrentHashMap<>();

    public InProgress of(BucketKey key) {
        return byBucket.getOrDefault(key, InProgress.NONE);
    }

    public void add(BucketKey key, InProgress begun) {
        if (!begun.isNone()) {
            byBucket.merge(key, begun, InProgress::plus);
        }
    }

    public void remove(BucketKey key, InProgress ended) {
        if (!ended.isNone()) {
            byBucket.computeIfPresent(key, (same, held) -> orNull(held.minus(ended)));
        }
    }

    /**
     * In one step: removes what has ended, runs the action on what is left, and adds what a grant in its result holds.
     */
    public <T extends @Nullable Object> T during(BucketKey key, InProgress ended, Function<InProgress, T> action) {
        List<T> result = new ArrayList<>(1);
        byBucket.compute(key, (same, before) -> {
            InProgress held = before == null ? InProgress.NONE : before.minus(ended);
            result.add(action.apply(held));
            return orNull(result.get(0) instanceof Decision.Granted granted ? held.plus(granted.held()) : held);
        });
        return result.get(0);
    }

    public void clear() {
        byBucket.clear();
    }

    private static @Nullable InProgress orNull(InProgress held) {
        return held.isNone() ? null : held;
    }
}
