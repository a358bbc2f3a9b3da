package dev.ratelimit.runtime.store;

/** The store did not answer in time, or cannot be trusted. An outage is logged once, so this carries no trace. */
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
