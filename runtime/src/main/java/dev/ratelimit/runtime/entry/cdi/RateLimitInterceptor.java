package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.RateLimited;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Limits annotated methods. It runs inside security (150) and outside transactions (200) and fault tolerance. */
@RateLimited
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class RateLimitInterceptor {

    private final Interception interception;

    @Inject
    RateLimitInterceptor(Interception interception) {
        this.interception = interception;
    }

    @AroundInvoke
    @Nullable
    Object intercept(InvocationContext context) throws Exception {
        return interception.intercept(context);
    }
}
