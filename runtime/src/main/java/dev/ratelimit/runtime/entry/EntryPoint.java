package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.limiter.LimitResult;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What a {@link CallScope} tells its entry point. Each protocol implements the methods that it has an answer to. */
public interface EntryPoint {

    EntryPoint NONE = new EntryPoint() {};

    /** The scope is about to hold slots or undecided tokens, so from now on it must hear of the call's outcome and end. */
    default void watchEnd() {}

    /** The call, or a limited method that it has called, has to wait. Cancel the future if the client leaves. */
    default void waits(CompletableFuture<?> answer) {}

    /** The limiter has answered the call, or a limited method that it has called. Any thread may say so. */
    default void answered(LimitResult result) {}

    /** Where a call that has to wait on this thread goes on. */
    default Executor executor() {
        return new ContextExecutor();
    }
}
