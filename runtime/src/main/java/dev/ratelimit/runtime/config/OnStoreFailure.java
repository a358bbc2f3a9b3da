package dev.ratelimit.runtime.config;

/** What a policy does while the store gives no answer. */
public enum OnStoreFailure {
    /** Each node enforces its share of the limit. */
    LOCAL,
    ALLOW,
    REJECT
}
