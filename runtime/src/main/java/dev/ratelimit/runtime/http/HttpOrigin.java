package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.HttpSecurityUtils;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Who an HTTP request is from. Threads may race to work out its address, with equal results. */
abstract class HttpOrigin implements Origin {
    final RoutingContext routing;
    final HttpCalls calls;

    private final CompletableFuture<Boolean> responded = new CompletableFuture<>();
    private @Nullable Address address;
    private volatile boolean wrongCredentials;

    /** What sub-resource locators have made of parameters, by the source of a key that would name each. */
    private volatile Map<String, String> converted = Map.of();

    /** Set once it is known that a REST endpoint reads the request. */
    volatile RestLayer.@Nullable Parameters restParameters;

    HttpOrigin(RoutingContext routing, HttpCalls calls) {
        this.routing = routing;
        this.calls = calls;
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
            address = calls.engine()
                    .settings()
                    .proxies()
                    .callerBehind(request.connection().remoteAddress(), this::headers);
        }
        return address;
    }

    @Override
    public @Nullable String parameter(KeySource source) {
        try {
            String value = converted.isEmpty() ? null : converted.get(source.written());
            String sent = read(source);
            return sent != null && value != null ? value : sent;
        } catch (RuntimeException undecodable) {
            // The method cannot read it either.
            return null;
        }
    }

    void converted(String source, String value) {
        Map<String, String> more = new HashMap<>(converted);
        more.put(source, value);
        converted = more;
    }

    private @Nullable String read(KeySource source) {
        RestLayer.Parameters served = calls.parametersIfServedByRest(routing);
        RestLayer.Parameters ofRest = served != null ? served : restParameters;
        if (ofRest != null) {
            String value = ofRest.read(source);
            return value == null && source.kind() == KeySource.Kind.PATH ? routing.pathParam(source.name()) : value;
        }
        Cookie cookie =
                source.kind() == KeySource.Kind.COOKIE ? routing.request().getCookie(source.name()) : null;
        return switch (source.kind()) {
            case QUERY -> routing.queryParams().get(source.name());
            case COOKIE -> cookie == null ? null : cookie.getValue();
            default -> routing.pathParam(source.name());
        };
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

    /**
     * Where authentication is lazy and has not happened, it waits for the response, and takes whatever user the
     * application has asked for by then.
     */
    @Override
    public CompletableFuture<User> userWithoutAuthenticating() {
        if (routing.user() != null
                || routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY) == null
                || calls.userSetByFilter() != null) {
            return user();
        }
        return (routing.response().headWritten() ? completedFuture(true) : responded)
                .thenApply(done -> routing.user() instanceof QuarkusHttpUser user
                        ? User.of(user.getSecurityIdentity())
                        : User.ANONYMOUS);
    }

    /** True once Quarkus has rejected the credentials, whatever the status: a form login answers them with a redirect. */
    public boolean authenticationFailed() {
        return HttpSecurityUtils.getAuthenticationFailureFromEvent(routing) != null;
    }

    @Override
    public boolean loginFailed() {
        return wrongCredentials || authenticationFailed();
    }

    /** Whether Quarkus Security has accepted the request's credentials. */
    boolean loginSucceeded() {
        return routing.user() instanceof QuarkusHttpUser user
                && !user.getSecurityIdentity().isAnonymous();
    }

    /** The response's head is about to be written. */
    void responding() {
        responded.complete(true);
    }

    private CompletableFuture<User> findUser() {
        CompletableFuture<User> ofApplication = calls.userSetByApplication();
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
