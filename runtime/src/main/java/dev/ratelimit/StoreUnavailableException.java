package dev.ratelimit;

/** The store that holds the buckets did not answer in time. An outage is logged once, so this has no stack trace. */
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
