package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A policy's properties, checked. {@link RateLimitConfig.Policy} says what each means.
 *
 * @param key empty if not set, since the default depends on the call site
 * @param methods in upper case; empty for all
 * @param headers empty for none
 */
public record PolicySpec(
        String name,
        @Nullable Allowance perKey,
        @Nullable Allowance global,
        List<KeySource> key,
        boolean normalizeKey,
        Plans plans,
        Exempt exempt,
        List<String> paths,
        Set<String> methods,
        boolean countFailures,
        Set<Integer> failureStatuses,
        int reservePercent,
        Duration knownAfter,
        Mode mode,
        int status,
        Set<QuotaStyle> headers,
        OnStoreFailure onStoreFailure) {

    public PolicySpec {
        key = List.copyOf(key);
        paths = List.copyOf(paths);
        methods = Collections.unmodifiableSet(new TreeSet<>(methods));
        failureStatuses = Collections.unmodifiableSet(new TreeSet<>(failureStatuses));
        headers = Collections.unmodifiableSet(new TreeSet<>(headers));
    }
}
