package dev.ratelimit.runtime.http;

import io.quarkus.arc.All;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.spi.runtime.AuthorizationFailureEvent;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.quarkus.vertx.http.runtime.security.HttpCredentialTransport;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Notices when Quarkus denies a request that carried no credentials. Many clients send theirs only after that challenge, so it
 * is no failure. A 401 from the application's own code fires no such event, and so still counts.
 */
@Singleton
public class Challenges {
    private final List<HttpAuthenticationMechanism> mechanisms;

    Challenges(@All List<HttpAuthenticationMechanism> mechanisms) {
        this.mechanisms = mechanisms;
    }

    void denied(@Observes AuthorizationFailureEvent event) {
        SecurityIdentity identity = event.getSecurityIdentity();
        if ((identity == null || identity.isAnonymous())
                && event.getEventProperties().get(RoutingContext.class.getName()) instanceof RoutingContext routing) {
            HttpCallContext context = HttpCallContext.ifAny(routing);
            if (context != null
                    && !routing.request().headers().contains(HttpHeaders.AUTHORIZATION)
                    && mechanisms.stream().noneMatch(mechanism -> mayHaveReadCredentials(mechanism, routing))) {
                context.deniedWithoutCredentials();
            }
        }
    }

    /** A mechanism may treat a wrong key as no key. If it names no header or cookie, only Quarkus's own are trusted not to. */
    private static boolean mayHaveReadCredentials(HttpAuthenticationMechanism mechanism, RoutingContext routing) {
        CompletableFuture<HttpCredentialTransport> asked =
                mechanism.getCredentialTransport(routing).subscribeAsCompletionStage();
        HttpCredentialTransport transport = asked.exceptionally(failure -> null).getNow(null);
        boolean ofApplication = !mechanism.getClass().getName().startsWith("io.quarkus.");
        if (transport == null) {
            return ofApplication;
        }
        return switch (transport.getTransportType()) {
            case OTHER_HEADER -> routing.request().headers().contains(transport.getTypeTarget());
            case COOKIE -> routing.request().getCookie(transport.getTypeTarget()) != null;
            case AUTHORIZATION -> false;
            default -> ofApplication;
        };
    }
}
