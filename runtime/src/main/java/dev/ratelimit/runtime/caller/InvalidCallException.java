package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.policy.KeySource;

/** A call lacks a usable cost or a part of its key: the client's error, which HTTP answers with 400. */
public final class InvalidCallException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String policy;

    private InvalidCallException(String policy, String message) {
        super(message);
        this.policy = policy;
    }

    public static InvalidCallException ofCost(String policy, String costFrom) {
        return new InvalidCallException(policy, "'" + costFrom + "' must be a whole number of at least 1");
    }

    public static InvalidCallException ofKey(String policy, KeySource missing) {
        return new InvalidCallException(policy, "The call has no value for '" + missing.written() + "'");
    }

    public String policy() {
        return policy;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
