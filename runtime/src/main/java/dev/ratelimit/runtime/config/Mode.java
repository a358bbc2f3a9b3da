package dev.ratelimit.runtime.config;

/** What a policy does with its decisions. */
public enum Mode {
    ENFORCE,
    /** Counts and reports, but never refuses, delays or adds headers. */
    SHADOW,
    DISABLED
}
