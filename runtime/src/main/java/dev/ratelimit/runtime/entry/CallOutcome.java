package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.limiter.LimitRequest;
import org.jspecify.annotations.Nullable;

/** How a call went, as its entry point sees it. */
public interface CallOutcome {

    CallOutcome SUCCESS = () -> false;
    CallOutcome FAILURE = () -> true;

    /** A method has thrown, which {@code refund-on} takes for a 500. */
    CallOutcome THROWN = failedWith(500);

    static CallOutcome failedWith(int status) {
        return new CallOutcome() {
            @Override
            public boolean isError() {
                return true;
            }

            @Override
            public int status() {
                return status;
            }
        };
    }

    static CallOutcome of(@Nullable Throwable failure) {
        return failure == null ? SUCCESS : THROWN;
    }

    /** Whether the caller got an error in place of a result. */
    boolean isError();

    /** 0 if there is none, as when the call was cancelled. */
    default int status() {
        return 0;
    }

    /** Whether a policy with {@code count=failures} counts the call. */
    default boolean isFailure(LimitRequest request) {
        return isError();
    }
}
