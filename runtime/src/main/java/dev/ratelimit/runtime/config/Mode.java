package dev.ratelimit.runtime.config;

/** Whether a policy acts. */
public enum Mode {
    ENFORCE,
    SHADOW,
    DISABLED
}
