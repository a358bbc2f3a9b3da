package dev.ratelimit.runtime.config;

/** What a policy does while the store has failed. */
public enum OnStoreFailure {
    LOCAL,
    ALLOW,
    REJECT
}
