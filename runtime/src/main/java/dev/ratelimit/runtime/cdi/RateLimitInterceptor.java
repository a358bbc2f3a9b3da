package dev.ratelimit.runtime.cdi;

import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.SiteFinder;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Limits annotated methods. It runs inside security (150) and outside transactions (200) and fault tolerance. */
@RateLimited
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class RateLimitInterceptor {

    private final SiteFinder sites;
    private final Waits waits;
    private final Visit.Finder visits;

    @Inject
    RateLimitInterceptor(Engine engine, Visit.Finder visits) {
        this.sites = engine.sites();
        this.waits = engine.waits();
        this.visits = visits;
    }

    @AroundInvoke
    Object intercept(InvocationContext context) throws Exception {
        Object target = context.getTarget();
        Method method = context.getMethod();
        Site site = sites.find(target == null ? method.getDeclaringClass() : target.getClass(), method);
        if (site == null || isCallToSelf(site, target)) {
            return context.proceed();
        }
        return new Invocation(context, site, visits.current(), waits).run();
    }

    /** An annotation on a class charges a call once, however many of the bean's own methods that call uses. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isCallToSelf(Site site, @Nullable Object target) {
        Frame outer = site.spec().fromClass() ? Frame.innermost() : null;
        return outer != null && outer.fromClass() && outer.target() == target;
    }
}
