package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A policy's checked configuration.
 *
 * @param key empty if it is left to the default
 * @param methods in upper case; empty for all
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
        OnStoreFailure onStoreFailure) {}
