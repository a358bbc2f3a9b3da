package dev.ratelimit.runtime.entry.websockets;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.http.HttpCallContexts;
import dev.ratelimit.runtime.limiter.LimitRequest;
import io.quarkus.websockets.next.HttpUpgradeCheck;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * Keeps the upgrade request for its connection, and charges a limited {@code @OnOpen} method while a 429 can still be sent.
 * It comes after security's check and the application's own, so an upgrade that they reject is not charged.
 */
@Singleton
@Priority(-1000)
public class UpgradeCheck implements HttpUpgradeCheck {

    private final OpenMethods openMethods;

    // Quarkus makes this bean before the engine can start.
    private final Provider<Engine> engine;
    private final Provider<HttpCallContexts> contexts;

    UpgradeCheck(OpenMethods openMethods, Provider<Engine> engine, Provider<HttpCallContexts> contexts) {
        this.openMethods = openMethods;
        this.engine = engine;
        this.contexts = contexts;
    }

    @Override
    public Uni<CheckResult> perform(HttpUpgradeContext upgrade) {
        HttpCallContext http = contexts.get().of(routingOf(upgrade));
        upgrade.userData().put(ConnectionHook.UPGRADE_REQUEST, http);
        String onOpen = openMethods.byEndpoint().get(upgrade.endpointId());
        return onOpen == null
                ? CheckResult.permitUpgrade()
                : charge(engine.get().methods().get(onOpen), http);
    }

    /** A refusal fails the request, which {@code ProblemRoutes} then answers. */
    private Uni<CheckResult> charge(LimitedMethod onOpen, HttpCallContext http) {
        if (onOpen.mustSeeEnd()) {
            // An upgraded request ends when its socket closes. To see that, the watch must begin before the upgrade.
            http.watchEnd();
        }
        List<LimitRequest> requests = onOpen.requestsWithoutArguments();
        return engine.get()
                .admission()
                .uni(requests, http, true, admitted -> {})
                .map(admitted -> {
                    if (http.request().response().ended()) {
                        // Asking for the user has made lazy authentication answer the request.
                        http.abandon();
                        throw new CancellationException();
                    }
                    return CheckResult.permitUpgradeSync();
                });
    }

    private static RoutingContext routingOf(HttpUpgradeContext upgrade) {
        try {
            Method accessor = upgrade.getClass().getDeclaredMethod("routingContext");
            accessor.setAccessible(true);
            return (RoutingContext) accessor.invoke(upgrade);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Quarkus hook: " + upgrade.getClass() + " has no routingContext()", e);
        }
    }
}
