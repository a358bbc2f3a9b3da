package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The surroundings of a call: where it comes from, and the request that wants to hear how it went. An entry point
 * implements the methods that its protocol has an answer to.
 */
public interface CallContext extends Origin {
    /** A call with no request and no user. */
    CallContext NONE = new CallContext() {};

    /** What the request has paid and was refused; null if the call is not part of a request. */
    default @Nullable RequestCharges charges() {
        return null;
    }

    /** Notes a result for the response. An endpoint's permits are the request's own, and end with it. */
    default void note(LimitResult result, boolean endpoint) {}

    /** The endpoint will not run. */
    default void abandon() {}

    /** From now on, tells {@link #charges} how and when the request ends. */
    default void watchEnd() {}

    /** Cancels the future if the client goes away. */
    default void cancelOnDisconnect(CompletableFuture<?> waiting) {}

    /** Whether the method is the one that serves this request, and so shares its {@link #charges}. */
    default boolean isEndpoint(LimitedMethod limited, Method method) {
        return limited.spec().endpoint();
    }

    /** How many of the client's calls the method answers at once. Each is charged. */
    default int calls(Method method, @Nullable Object[] arguments) {
        return 1;
    }

    /** Whether nobody waits for the endpoint's answer any more, so that it must not start. */
    default boolean isAbandoned() {
        return false;
    }

    /** Where a call that has to wait on this thread goes on. */
    default Executor executor() {
        return new ContextExecutor();
    }

    /** Finds the context of the calling thread. */
    interface Provider {
        CallContext current();
    }
}
