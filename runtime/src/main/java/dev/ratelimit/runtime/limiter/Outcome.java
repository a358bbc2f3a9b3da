package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.store.Answer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The limiter's answer to a call. */
public sealed interface Outcome {

    /** The call may start now. There is a ticket for each claim, in order. */
    record Admitted(List<Ticket> tickets) implements Outcome {}

    /**
     * The call must not start, and has been charged nothing.
     *
     * @param global whether the global bucket refused, not the caller's
     * @param retryAfterNanos when every bucket of the call has room again; 0 if waiting will not help
     * @param own the caller's bucket, if it is what refused
     */
    record Refused(
            Claim claim,
            boolean global,
            Cause cause,
            long retryAfterNanos,
            @Nullable Answer own) implements Outcome {}

    enum Cause {
        EXHAUSTED,
        NEVER_FITS,
        BLOCKED,
        STORE_FAILED,
        SHUTTING_DOWN
    }
}
