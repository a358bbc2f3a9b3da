package dev.ratelimit.runtime.entry;

/** The cost in a call's arguments is missing, zero or negative: the client's error. */
public final class InvalidCostException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final String policy;

    InvalidCostException(String policy, String costFrom) {
        super("'" + costFrom + "' must be a whole number of at least 1");
        this.policy = policy;
    }

    public String policy() {
        return policy;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
