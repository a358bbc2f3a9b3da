package dev.ratelimit;

/**
 * The store that holds the buckets did not answer in time, or a resolver bean did not say whose bucket it is or which plan it
 * has. Over HTTP it is a 503. The cause is logged where it occurs, so this has no stack trace.
 */
public final class StoreUnavailableException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    public StoreUnavailableException() {
        super("The rate limit store is unavailable");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
