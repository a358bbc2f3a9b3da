package dev.ratelimit.runtime.policy;

/** A family of quota fields. */
public enum QuotaStyle {
    DRAFT_10,
    X_RATELIMIT,
    X_RATELIMIT_EPOCH
}
