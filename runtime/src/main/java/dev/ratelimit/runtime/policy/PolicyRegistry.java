package dev.ratelimit.runtime.policy;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Hands out the current policy of each name. Entry points keep names, and ask here once for each call.
 *
 * <p>Any thread may replace a policy. A call that is under way keeps the one that it was given.
 */
public final class PolicyRegistry {
    private final Map<String, Policy> byName = new ConcurrentHashMap<>();
    private final List<Consumer<Policy>> watchers = new CopyOnWriteArrayList<>();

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
    public void replace(Policy policy) {
        byName.put(policy.name(), policy);
        watchers.forEach(watcher -> watcher.accept(policy));
    }

    /** Tells the watcher of each policy now, and of each that replaces one later. */
    public void watch(Consumer<Policy> watcher) {
        watchers.add(watcher);
        all().forEach(watcher);
    }

    /** Tells a user who has named a missing policy what to do. */
    public String undefined(String name) {
        return "the policy is not defined. Add, for example, " + PolicyNames.property(name, "per-key") + "=10/s"
                + (byName.isEmpty() ? "" : ", or name one of " + new TreeSet<>(byName.keySet()));
    }
}
