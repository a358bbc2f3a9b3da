package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Limits that replace a policy's per-key limit for some callers.
 *
 * @param from what picks the plan; the first match wins
 * @param byName limits by the plan's name in lower case
 * @param overrides limits by the caller's key as written
 */
public record Plans(List<PlanSource> from, Map<String, Allowance> byName, Map<String, Allowance> overrides) {

    public Plans {
        from = List.copyOf(from);
        byName = Collections.unmodifiableMap(new TreeMap<>(byName));
        overrides = Collections.unmodifiableMap(new TreeMap<>(overrides));
    }
}
