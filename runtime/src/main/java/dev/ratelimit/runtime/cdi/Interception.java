package dev.ratelimit.runtime.cdi;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.SiteFinder;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What the interceptor does. It is a bean of its own because an interceptor may be made before the engine can start. */
@ApplicationScoped
public class Interception {

    private final SiteFinder sites;
    private final Waits waits;
    private final Visit.Finder visits;

    @Inject
    Interception(Engine engine, Visit.Finder visits) {
        this.sites = engine.sites();
        this.waits = engine.waits();
        this.visits = visits;
    }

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
        return outer != null
                && outer.fromClass()
                && outer.target() == target
                && site.uses().stream()
                        .allMatch(use -> outer.pass().holdings().stream().anyMatch(use::isPaidBy));
    }
}
