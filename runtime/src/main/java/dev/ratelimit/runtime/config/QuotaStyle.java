package dev.ratelimit.runtime.config;

/** A family of quota fields. */
public enum QuotaStyle {
    DRAFT_10,
    X_RATELIMIT
}
