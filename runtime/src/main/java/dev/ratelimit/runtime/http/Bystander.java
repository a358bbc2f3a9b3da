package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request as a shadow policy sees it. Where authentication is lazy and has not happened, it waits for the response,
 * and takes whatever user the application has asked for by then.
 */
record Bystander(Exchange exchange, HttpVisits visits) implements Origin {

    @Override
    public @Nullable Address address() {
        return exchange.address();
    }

    @Override
    public RoutingContext request() {
        return exchange.request();
    }

    @Override
    public CompletableFuture<User> user() {
        RoutingContext routing = request();
        if (routing.user() != null
                || routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY) == null
                || visits.userSetByFilter() != null) {
            return exchange.user();
        }
        return exchange.responded()
                .thenApply(done -> routing.user() instanceof QuarkusHttpUser user
                        ? User.of(user.getSecurityIdentity())
                        : User.ANONYMOUS);
    }
}
