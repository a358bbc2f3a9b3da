package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.util.List;
import java.util.Map;

/**
 * What replaces a policy's {@code per-key} for some callers.
 *
 * @param byName with names in lower case
 * @param overrides by the caller's key as written
 */
public record Plans(List<PlanSource> from, Map<String, Allowance> byName, Map<String, Allowance> overrides) {}
