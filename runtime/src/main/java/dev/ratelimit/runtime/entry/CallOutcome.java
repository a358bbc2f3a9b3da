package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.limiter.LimitRequest;
import org.jspecify.annotations.Nullable;

/** How a call went, as its entry point sees it. */
public interface CallOutcome {

    CallOutcome SUCCESS = () -> false;
    CallOutcome FAILURE = () -> true;

    static CallOutcome of(@Nullable Throwable failure) {
        return failure == null ? SUCCESS : FAILURE;
    }

    /** Whether the caller got an error in place of a result. */
    boolean isError();

    /** Whether a policy with {@code count=failures} counts the call. */
    default boolean isFailure(LimitRequest request) {
        return isError();
    }
}
