package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.entry.CallScope;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** The innermost interceptor. It notes that a call with an estimated cost has reached the method's body. */
@RateLimited
@Interceptor
@Priority(Integer.MAX_VALUE)
public class BodyInterceptor {

    @AroundInvoke
    @Nullable
    Object intercept(InvocationContext context) throws Exception {
        if (context.getContextData().get(Invocation.SCOPE) instanceof CallScope scope) {
            scope.bodyStarts();
        }
        return context.proceed();
    }
}
