package dev.ratelimit.runtime.policy;

/** Whether a policy acts. */
public enum Mode {
    ENFORCE,
    SHADOW,
    DISABLED
}
