package dev.ratelimit.runtime.store;

/** What a policy does while the store has failed. */
public enum OnStoreFailure {
    LOCAL,
    ALLOW,
    REJECT
}
