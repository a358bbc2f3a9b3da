package dev.ratelimit.runtime.config;

/** A family of response fields that tell callers their quota. */
public enum QuotaStyle {
    /** The IETF draft's {@code RateLimit} and {@code RateLimit-Policy}. */
    DRAFT_10,
    /** The customary {@code X-RateLimit-*} fields. */
    X_RATELIMIT
}
