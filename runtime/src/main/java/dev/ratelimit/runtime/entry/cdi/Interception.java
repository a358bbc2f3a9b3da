package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.entry.EntryMethod;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RunningMethod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What the interceptor does. It is a bean of its own because an interceptor may be made before the engine can start. */
@ApplicationScoped
public class Interception {

    private final Engine engine;
    private final CurrentScope scopes;

    @Inject
    Interception(Engine engine, CurrentScope scopes) {
        this.engine = engine;
        this.scopes = scopes;
    }

    @Nullable
    Object intercept(InvocationContext context) throws Exception {
        Object target = context.getTarget();
        Method method = context.getMethod();
        LimitedMethod limited =
                engine.methods().find(target == null ? method.getDeclaringClass() : target.getClass(), method);
        RunningMethod caller = RunningMethod.INNERMOST.get();
        if (limited == null || (caller != null && caller.covers(target, limited))) {
            return context.proceed();
        }
        CallScope found = scopes.get();
        EntryMethod expected = found.expected(limited, method);
        // A result that can be subscribed to makes a new call each time.
        return Results.invoke(() -> {
            CallScope scope = expected != null ? found : found.inner(limited);
            return new Invocation(context, limited, scope, expected, engine.admission(), new AtomicBoolean());
        });
    }
}
