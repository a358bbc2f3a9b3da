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

/** Notices when Quarkus Security denies a request. A 401 or 403 from the application's own code fires no such event. */
@Singleton
public class Denials {

    private final List<HttpAuthenticationMechanism> mechanisms;

    Denials(@All List<HttpAuthenticationMechanism> mechanisms) {
        this.mechanisms = mechanisms;
    }

    void denied(@Observes AuthorizationFailureEvent event) {
        if (event.getEventProperties().get(RoutingContext.class.getName()) instanceof RoutingContext routing) {
            HttpEnd end = HttpEnd.ifAwaited(routing);
            if (end != null) {
                SecurityIdentity identity = event.getSecurityIdentity();
                boolean withCredentials = (identity != null && !identity.isAnonymous())
                        || routing.request().headers().contains(HttpHeaders.AUTHORIZATION)
                        || mayHaveOtherCredentials(routing);
                end.denied(withCredentials ? HttpEnd.Denial.WITH_CREDENTIALS : HttpEnd.Denial.WITHOUT_CREDENTIALS);
            }
        }
    }

    /** Whether the request may have credentials outside the {@code Authorization} header. */
    public boolean mayHaveOtherCredentials(RoutingContext routing) {
        return mechanisms.stream().anyMatch(mechanism -> mayHaveReadCredentials(mechanism, routing));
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
