package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the current policy of each name. Entry points keep names, and ask here once for each call.
 *
 * <p>Any thread may replace a policy. A call that is under way keeps the one that it was given.
 */
public final class PolicyRegistry {
    private final Map<String, Policy> byName = new ConcurrentHashMap<>();

    public PolicyRegistry(Collection<Policy> policies) {
        policies.forEach(policy -> byName.put(policy.name(), policy));
    }

    /** @throws IllegalArgumentException if there is no such policy, with how to define it */
    public Policy get(String name) {
        Policy policy = byName.get(name);
        if (policy == null) {
            throw new IllegalArgumentException("Rate limit policy '" + name + "': " + undefined(name));
        }
        return policy;
    }

    public boolean contains(String name) {
        return byName.containsKey(name);
    }

    /** In the order of their names. */
    public List<Policy> all() {
        return List.copyOf(new TreeMap<>(byName).values());
    }

    /** Applies from the next call on. Buckets hold no copy of their limits, so they carry on under the new ones. */
    public void replace(String name, @Nullable Limits perKey, @Nullable Limits global, Mode mode) {
        byName.put(name, get(name).with(perKey, global, mode));
    }

    /** Tells a user who has named a missing policy what to do. */
    public String undefined(String name) {
        return "the policy is not defined. Add, for example, " + PolicyNames.property(name, "per-key") + "=10/s"
                + (byName.isEmpty() ? "" : ", or name one of " + new TreeSet<>(byName.keySet()));
    }
}
