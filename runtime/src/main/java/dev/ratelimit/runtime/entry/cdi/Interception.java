package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RunningMethod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What the interceptor does. It is a bean of its own because an interceptor may be made before the engine can start. */
@ApplicationScoped
public class Interception {
    private final Engine engine;
    private final CallContext.Provider contexts;

    @Inject
    Interception(Engine engine, CallContext.Provider contexts) {
        this.engine = engine;
        this.contexts = contexts;
    }

    @Nullable
    Object intercept(InvocationContext invocation) throws Exception {
        Object target = invocation.getTarget();
        Method method = invocation.getMethod();
        LimitedMethod limited =
                engine.methods().find(target == null ? method.getDeclaringClass() : target.getClass(), method);
        if (limited == null || isCallToSelf(limited, target)) {
            return invocation.proceed();
        }
        CallContext context = contexts.current();
        return new Invocation(invocation, limited, context, context.isEndpoint(limited, method), engine.admission())
                .run();
    }

    /** An annotation on a class charges a call once, however many of the bean's own methods that call uses. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isCallToSelf(LimitedMethod method, @Nullable Object target) {
        RunningMethod outer = method.spec().fromClass() ? RunningMethod.innermost() : null;
        return outer != null
                && outer.fromClass()
                && outer.target() == target
                && method.annotations().stream()
                        .allMatch(annotation ->
                                outer.admitted().permits().stream().anyMatch(annotation::isPaidBy));
    }
}
