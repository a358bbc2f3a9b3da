package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Who an HTTP request is from. */
abstract class Sender implements Origin {
    final RoutingContext routing;
    final HttpVisits visits;
    private @Nullable Address address;
    private volatile boolean wrongCredentials;

    Sender(RoutingContext routing, HttpVisits visits) {
        this.routing = routing;
        this.visits = visits;
    }

    @Override
    public RoutingContext request() {
        return routing;
    }

    /** Starts from the connection, because the request's own remote address may be what the client wrote. */
    @Override
    public @Nullable Address address() {
        if (address == null) {
            HttpServerRequest request = routing.request();
            SocketAddress socket = request.connection().remoteAddress();
            Address peer = socket == null || socket.hostAddress() == null ? null : Address.parse(socket.hostAddress());
            address = peer == null ? null : visits.proxies().caller(peer, request.headers()::getAll);
        }
        return address;
    }

    @Override
    public CompletableFuture<User> user() {
        return findUser().thenApply(user -> {
            if (user.equals(User.REJECTED)) {
                wrongCredentials = true;
            }
            return user;
        });
    }

    /** Whether its credentials have been checked, and were wrong. */
    boolean loginFailed() {
        return wrongCredentials || visits.authenticationFailed(routing);
    }

    private CompletableFuture<User> findUser() {
        CompletableFuture<User> ofApplication = visits.userSetByApplication();
        if (ofApplication != null) {
            return ofApplication;
        }
        if (routing.user() instanceof QuarkusHttpUser user) {
            return completedFuture(User.of(user.getSecurityIdentity()));
        }
        Uni<SecurityIdentity> deferred = routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY);
        return deferred == null ? completedFuture(User.ANONYMOUS) : User.of(deferred);
    }
}
