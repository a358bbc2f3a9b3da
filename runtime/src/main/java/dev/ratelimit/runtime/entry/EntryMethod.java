package dev.ratelimit.runtime.entry;

import java.lang.reflect.Method;

/** The method that a {@link CallScope} was opened for. The interceptor charges its calls to that scope, and no other method's. */
public interface EntryMethod {

    boolean matches(LimitedMethod limited, Method method);

    /** Whether the interceptor has nothing to charge: the entry point has done that, or the call is free. */
    default boolean isPaid(LimitedMethod limited) {
        return false;
    }

    /** Whether nobody waits for the method's answer any more, so that it must not start. */
    default boolean isUnwanted() {
        return false;
    }

    /** Whether the call's outcome is the method's result, or its asynchronous one. False if the protocol has a status that says more. */
    default boolean isJudgedByResult() {
        return false;
    }
}
