package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.CurrentScope;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the {@link HttpCall} of a request, and asks the request scope and the REST implementation on its behalf. */
@Singleton
public class HttpCalls implements CurrentScope.Requests {

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final CurrentVertxRequest currentRequest;
    private final @Nullable CurrentIdentityAssociation association;
    private final @Nullable RestLayer restLayer;
    private final Engine engine;

    HttpCalls(
            CurrentVertxRequest currentRequest,
            Instance<CurrentIdentityAssociation> association,
            Instance<RestLayer> restLayer,
            Engine engine) {
        this.currentRequest = currentRequest;
        this.association = association.isResolvable() ? association.get() : null;
        this.restLayer = restLayer.isResolvable() ? restLayer.get() : null;
        this.engine = engine;
    }

    /** For an adapter that is no bean, or that is made before the engine can start. */
    public static HttpCalls instance() {
        return Arc.container().instance(HttpCalls.class).get();
    }

    @Override
    public @Nullable CallScope current() {
        HttpCall call = currentCall();
        return call == null ? null : call.scope();
    }

    /** Null if there is none. The request scope is active. */
    public @Nullable HttpCall currentCall() {
        RoutingContext routing = currentRequest.getCurrent();
        if (routing == null) {
            return null;
        }
        return restLayer == null ? of(routing) : HttpCall.of(routing, this, restLayer::finishHead);
    }

    /** For a request that no REST implementation is serving yet. */
    public HttpCall of(RoutingContext routing) {
        return HttpCall.of(routing, this, () -> () -> {});
    }

    /** The build makes each sub-resource locator call this with the parameters that it takes as another type than text. */
    public static void locatorGot(String source, @Nullable Object value) {
        HttpCall call = Arc.container().requestContext().isActive() ? instance().currentCall() : null;
        Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
        if (call != null && present != null) {
            call.converted(source, present.toString());
        }
    }

    /** From now on, the request's parameters are read as the application's REST implementation reads them, if it has one. */
    public void readAsRest(HttpCall call) {
        if (restLayer != null) {
            call.restParameters = restLayer.parameters(call.request(), requestScope.isActive());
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

    /** Answers a request that has not reached an endpoint. */
    public void refuse(RoutingContext routing, RateLimitExceededException refused) {
        if (restLayer == null || Problem.isGrpc(routing) || !restLayer.map(routing, refused)) {
            Problem.of(refused.refusal()).send(routing);
        }
    }

    public Engine engine() {
        return engine;
    }
}
