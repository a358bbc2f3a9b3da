package dev.ratelimit.runtime.policy;

/** When a policy uses local shares. */
public enum ShareMode {
    WHEN_BUSY,
    ALWAYS,
    NEVER
}
