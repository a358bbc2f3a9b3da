package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import io.quarkus.arc.Arc;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jboss.resteasy.core.interception.jaxrs.SuspendableContainerRequestContext;

/**
 * Checks a RESTEasy Classic endpoint after the application's request filters, so that it can wait in a queue without
 * its worker. Policies that need an argument are left to the interceptor.
 */
public class ClassicChecks implements DynamicFeature {

    /** Only the filter that opens an event stream comes later. */
    private static final int PRIORITY = Integer.MAX_VALUE - 1;

    private static final Object[] NO_ARGUMENTS = {};

    @Override
    public void configure(ResourceInfo resource, FeatureContext context) {
        context.register(new Check(resource.getResourceClass(), resource.getResourceMethod()), PRIORITY);
    }

    /** Public, because RESTEasy looks into it. */
    public static final class Check implements ContainerRequestFilter {

        private final Class<?> type;
        private final Method method;

        Check(Class<?> type, Method method) {
            this.type = type;
            this.method = method;
        }

        @Override
        public void filter(ContainerRequestContext request) {
            Engine engine = Arc.container().instance(Engine.class).get();
            Site site = engine.sites().find(type, method);
            if (site == null) {
                return;
            }
            Visit visit = Arc.container().instance(HttpVisits.class).get().current();
            List<Site.Use> uses =
                    site.uses().stream().filter(use -> !use.needsArguments()).toList();
            List<Demand> demands = visit.unpaid(Site.demands(uses, NO_ARGUMENTS));
            if (!site.mayQueue()) {
                engine.waits().blocking(demands, visit, true, false);
                return;
            }
            CompletableFuture<Verdict> verdict = engine.gate().enter(demands, visit);
            if (verdict.isDone() && !verdict.isCompletedExceptionally()) {
                Waits.passOrThrow(verdict.join(), visit, true);
            } else {
                new ClassicWait((SuspendableContainerRequestContext) request, visit).until(verdict);
            }
        }
    }
}
