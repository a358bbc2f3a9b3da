package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.cdi.ScopeVisits;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.store.Clock;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.quarkus.vertx.http.runtime.security.HttpSecurityUtils;
import io.vertx.core.http.impl.HttpServerRequestInternal;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds the exchange of the current HTTP request. */
@Singleton
public class HttpVisits implements Visit.Finder {

    /** What only the REST implementation knows, above all the user that an application's own filter has set. */
    public interface RestLayer {
        /** Null if none was set. The request scope is active. */
        @Nullable
        User current();

        /** Has the exception mappers answer a request that has not reached them; false if that cannot be done. */
        default boolean map(Exchange exchange, RateLimitExceededException refused) {
            return false;
        }

        /** For an implementation that sets status and headers only as they go out: whether it needs ours added. */
        default @Nullable BooleanSupplier lacksRetryAfter() {
            return null;
        }
    }

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final CurrentVertxRequest currentRequest;
    private final ScopeVisits elsewhere;
    private final @Nullable CurrentIdentityAssociation association;
    private final @Nullable RestLayer restLayer;
    private final Proxies proxies;
    private final Clock clock;

    HttpVisits(
            CurrentVertxRequest currentRequest,
            Instance<CurrentIdentityAssociation> association,
            Instance<RestLayer> restLayer,
            Engine engine) {
        this.currentRequest = currentRequest;
        this.elsewhere = new ScopeVisits(association);
        this.association = association.isResolvable() ? association.get() : null;
        this.restLayer = restLayer.isResolvable() ? restLayer.get() : null;
        this.proxies = engine.settings().proxies();
        this.clock = engine.clock();
    }

    @Override
    public Visit current() {
        RoutingContext routing = requestScope.isActive() ? currentRequest.getCurrent() : null;
        return routing == null ? elsewhere.current() : of(routing);
    }

    public Exchange of(RoutingContext routing) {
        return Exchange.of(routing, this);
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
        return restLayer != null && requestScope.isActive() ? restLayer.current() : null;
    }

    @Nullable
    BooleanSupplier lacksRetryAfter() {
        return restLayer != null && requestScope.isActive() ? restLayer.lacksRetryAfter() : null;
    }

    void refuse(RoutingContext routing, RateLimitExceededException refused) {
        if (restLayer == null || !restLayer.map(of(routing), refused)) {
            Problem.of(refused.refusal()).send(routing);
        }
    }

    /** True for wrong credentials, whatever the status: a form login answers them with a redirect. */
    boolean authenticationFailed(RoutingContext routing) {
        return HttpSecurityUtils.getAuthenticationFailureFromEvent(routing) != null;
    }

    /** A routing context is not safe for threads, so its handlers are added on its own event loop. */
    void onContextOf(RoutingContext routing, Runnable task) {
        ((HttpServerRequestInternal) routing.request()).context().runOnContext(ignored -> task.run());
    }

    Proxies proxies() {
        return proxies;
    }

    Clock clock() {
        return clock;
    }
}
