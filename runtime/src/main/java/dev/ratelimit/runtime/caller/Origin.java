package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a call comes from: an HTTP request, or anywhere else. */
public interface Origin {
    /** No request and no user. */
    Origin NOWHERE = new Origin() {};

    /** The client's address, behind any trusted proxies; null outside a request. */
    default @Nullable Address address() {
        return null;
    }

    default @Nullable RoutingContext request() {
        return null;
    }

    /** The values of a header, in order. */
    default List<String> headers(String name) {
        RoutingContext request = request();
        return request == null ? List.of() : request.request().headers().getAll(name);
    }

    /** The query parameter, cookie or path parameter, as the application reads it; null if there is none. */
    default @Nullable String parameter(KeySource source) {
        return null;
    }

    /** Authenticates, if that has not happened yet. It never fails: bad credentials are no user. */
    default CompletableFuture<User> user() {
        return CompletableFuture.completedFuture(User.ANONYMOUS);
    }

    /** Whether the call's credentials have been checked, and were wrong. */
    default boolean loginFailed() {
        return false;
    }

    /** For a shadow policy. It never starts an authentication, which could fail the request. */
    default CompletableFuture<User> userWithoutAuthenticating() {
        return user();
    }
}
