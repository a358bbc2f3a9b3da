package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.http.HttpCall;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticator;
import io.quarkus.vertx.http.runtime.security.HttpSecurityRecorder.DefaultAuthFailureHandler;
import io.quarkus.vertx.http.runtime.security.HttpSecurityUtils;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.quarkus.vertx.http.security.HttpSecurity;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Lets a request through only if it has the role, and if no page of another origin has sent it. */
@Singleton
public class AdminAccess {
    private static final String OPERATOR = AdminAccess.class.getName();

    private final Instance<HttpAuthenticator> authenticator;
    private final @Nullable String role;

    AdminAccess(Engine engine, Instance<HttpAuthenticator> authenticator) {
        this.authenticator = authenticator;
        this.role = engine.settings().adminRole();
    }

    /** Quarkus's Basic mechanism is a bean even in an application that has nothing to check a password against. */
    void requireMechanism(
            @Observes StartupEvent started,
            @Any Instance<HttpAuthenticationMechanism> mechanisms,
            @Any Instance<IdentityProvider<?>> providers,
            BeanManager beans) {
        if (role == null) {
            return;
        }
        if (hasOnlyCodeFlowOnManagement(ConfigProvider.getConfig())) {
            throw new ConfigurationException(
                    "quarkus.rate-limit.admin.role=" + role
                            + ": the page is on the management interface, where the login of quarkus.oidc.application-type=web-app cannot"
                            + " finish. Switch that interface off, add Basic authentication, or use application-type=hybrid and send a bearer token");
        }
        // The mechanisms that an observer sets up are no beans.
        Object security = Proxy.newProxyInstance(
                HttpSecurity.class.getClassLoader(),
                new Class<?>[] {HttpSecurity.class},
                (proxy, method, arguments) -> null);
        if (!beans.resolveObserverMethods(security).isEmpty()) {
            return;
        }
        Set<Class<?>> provided =
                providers.stream().map(IdentityProvider::getRequestType).collect(Collectors.toSet());
        if (!authenticator.isResolvable()
                || mechanisms.stream()
                        .map(HttpAuthenticationMechanism::getCredentialTypes)
                        .noneMatch(needed -> needed.isEmpty() || !Collections.disjoint(needed, provided))) {
            throw new ConfigurationException("quarkus.rate-limit.admin.role=" + role
                    + ": the application has no authentication mechanism, so nobody could log in. Add one, such as"
                    + " the extension io.quarkus:quarkus-oidc or io.quarkus:quarkus-elytron-security-properties-file");
        }
    }

    private static boolean hasOnlyCodeFlowOnManagement(Config config) {
        Predicate<String> isOn =
                name -> config.getOptionalValue(name, Boolean.class).orElse(false);
        return isOn.test("quarkus.management.enabled")
                && config.getOptionalValue("quarkus.oidc.application-type", String.class)
                        .filter(type -> type.matches("(?i)web[-_]app"))
                        .isPresent()
                && Stream.of(
                                "quarkus.http.auth.basic",
                                "quarkus.management.auth.basic",
                                "quarkus.http.auth.form.enabled")
                        .noneMatch(isOn);
    }

    /** For a request that {@link DevAccess} has let through. */
    static void checkInDevMode(RoutingContext routing) {
        if (!refusesOrigin(routing)) {
            routing.put(
                            OPERATOR,
                            routing.user() instanceof QuarkusHttpUser user
                                            && !user.getSecurityIdentity().isAnonymous()
                                    ? user.getSecurityIdentity().getPrincipal().getName()
                                    : "dev mode")
                    .next();
        }
    }

    private static boolean refusesOrigin(RoutingContext routing) {
        boolean refuses = isFromAnotherOrigin(routing.request());
        if (refuses) {
            AdminResponses.problem(
                    routing,
                    403,
                    "Requests from pages of another origin are refused. Behind a proxy, pass the Host header on.");
        }
        return refuses;
    }

    /** The name of the user whom {@link #check} has let through. */
    static String operator(RoutingContext routing) {
        return routing.get(OPERATOR);
    }

    void check(RoutingContext routing) {
        if (refusesOrigin(routing)) {
            return;
        }
        if (routing.user() instanceof QuarkusHttpUser user) {
            authorize(routing, user.getSecurityIdentity());
        } else if (routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY) != null) {
            routing.<Uni<SecurityIdentity>>get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY)
                    .subscribe()
                    .with(identity -> authorize(routing, identity), answeredByQuarkus -> {});
        } else {
            authenticate(routing);
        }
    }

    /** On a router where Quarkus does not, such as that of the management interface. */
    private void authenticate(RoutingContext routing) {
        authenticator
                .get()
                .attemptAuthentication(routing)
                .subscribe()
                .with(identity -> authorize(routing, identity), failure -> {
                    if (DefaultAuthFailureHandler.extractRootCause(failure)
                            instanceof AuthenticationFailedException wrong) {
                        HttpSecurityUtils.addAuthenticationFailureToEvent(wrong, routing);
                        challenge(routing);
                    } else {
                        routing.fail(failure);
                    }
                });
    }

    private void authorize(RoutingContext routing, @Nullable SecurityIdentity identity) {
        if (identity == null || identity.isAnonymous()) {
            challenge(routing);
            return;
        }
        // The credentials were right, so no answer from here on is a failed login.
        HttpCall charged = HttpCall.ifAny(routing);
        if (charged != null) {
            charged.scope().judge(CallOutcome.SUCCESS);
        }
        if (identity.hasRole(role)) {
            routing.put(OPERATOR, identity.getPrincipal().getName()).next();
        } else {
            AdminResponses.problem(routing, 403, "This user lacks the role for rate limit administration.");
        }
    }

    /** A browser that opens the page is sent to the login form, if there is one. Any other client gets 401. */
    private void challenge(RoutingContext routing) {
        if (routing.request().headers().contains("X-Requested-With")) {
            // A challenge would note this request of the page's script as where to go after the login.
            AdminResponses.problem(routing, 401, "The session has ended. Log in again.");
            return;
        }
        boolean opensPage =
                String.valueOf(routing.request().getHeader("Accept")).contains("text/html");
        authenticator
                .get()
                .getChallenge(routing)
                .subscribe()
                .with(
                        challenge -> {
                            int status = 401;
                            if (challenge != null
                                    && (challenge.status == 401 || (challenge.status / 100 == 3 && opensPage))) {
                                status = challenge.status;
                                challenge
                                        .getHeaders()
                                        .forEach(routing.response().headers()::set);
                            }
                            AdminResponses.problem(
                                    routing, status, "Log in as a user with the role for rate limit administration.");
                        },
                        routing::fail);
    }

    /**
     * Browsers send {@code Origin} with every request that could change something, and with every read by a script of
     * another origin. Over HTTPS they also send their own verdict, which holds whatever a proxy does to the host's name.
     */
    private static boolean isFromAnotherOrigin(HttpServerRequest request) {
        String origin = request.getHeader("Origin");
        String site = request.getHeader("Sec-Fetch-Site");
        if (origin == null && request.method().equals(HttpMethod.GET)) {
            return false;
        }
        if (site != null) {
            return !site.equals("same-origin");
        }
        return origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(authority(request));
    }

    private static String authority(HttpServerRequest request) {
        HostAndPort authority = request.authority();
        return authority == null ? "" : authority.host() + (authority.port() < 0 ? "" : ":" + authority.port());
    }
}
