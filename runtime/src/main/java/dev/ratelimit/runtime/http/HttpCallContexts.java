package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.ScopedCallContexts;
import dev.ratelimit.runtime.time.Clock;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds the context of the current HTTP request, or of the {@link EntryCall} that this thread works for. */
@Singleton
public class HttpCallContexts implements CallContext.Provider {

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final CurrentVertxRequest currentRequest;
    private final ScopedCallContexts elsewhere;
    private final @Nullable CurrentIdentityAssociation association;
    private final @Nullable RestLayer restLayer;
    private final Proxies proxies;
    private final Clock clock;

    HttpCallContexts(
            CurrentVertxRequest currentRequest,
            Instance<CurrentIdentityAssociation> association,
            Instance<RestLayer> restLayer,
            Engine engine) {
        this.currentRequest = currentRequest;
        this.elsewhere = new ScopedCallContexts(association);
        this.association = association.isResolvable() ? association.get() : null;
        this.restLayer = restLayer.isResolvable() ? restLayer.get() : null;
        this.proxies = engine.settings().proxies();
        this.clock = engine.clock();
    }

    @Override
    public CallContext current() {
        EntryCall call = EntryCall.current();
        if (call != null) {
            return call;
        }
        RoutingContext routing = requestScope.isActive() ? currentRequest.getCurrent() : null;
        return routing == null ? elsewhere.current() : of(routing);
    }

    public HttpCallContext of(RoutingContext routing) {
        return HttpCallContext.of(routing, this);
    }

    /** From now on, the request's parameters are read as the application's REST implementation reads them, if it has one. */
    public void readAsRest(HttpCallContext context) {
        if (restLayer != null) {
            context.restParameters = restLayer.parameters(context.request(), requestScope.isActive());
        }
    }

    RestLayer.@Nullable Parameters parametersIfServedByRest(RoutingContext routing) {
        return restLayer != null && requestScope.isActive() && restLayer.isServing()
                ? restLayer.parameters(routing, true)
                : null;
    }

    /** Null if the request scope knows no more than the HTTP layer. */
    @Nullable
    CompletableFuture<User> userSetByApplication() {
        if (!requestScope.isActive() || currentRequest.getCurrent() == null) {
            return null;
        }
        User ofFilter = userSetByFilter();
        if (ofFilter != null) {
            return completedFuture(ofFilter);
        }
        return association == null ? null : User.of(association.getDeferredIdentity());
    }

    @Nullable
    User userSetByFilter() {
        return restLayer != null && requestScope.isActive() ? restLayer.userSetByFilter() : null;
    }

    @Nullable
    BooleanSupplier lacksRetryAfter() {
        return restLayer != null && requestScope.isActive() ? restLayer.lacksRetryAfter() : null;
    }

    /** Answers a request that has not reached an endpoint. */
    public void refuse(HttpCallContext context, RateLimitExceededException refused) {
        if (restLayer == null || !restLayer.map(context, refused)) {
            Problem.of(refused.refusal()).send(context.request());
        }
    }

    Proxies proxies() {
        return proxies;
    }

    Clock clock() {
        return clock;
    }
}
