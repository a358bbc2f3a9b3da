package dev.ratelimit;

/**
 * A call lacks a usable cost, or a part of its key under {@code on-missing-key=reject}. It is the client's mistake, so over HTTP it
 * becomes a 400, and it has no stack trace. The call was charged nothing.
 */
public final class InvalidCallException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final String policy;

    public InvalidCallException(String policy, String message) {
        super(message);
        this.policy = policy;
    }

    /** The policy that needs the value. */
    public String policy() {
        return policy;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
