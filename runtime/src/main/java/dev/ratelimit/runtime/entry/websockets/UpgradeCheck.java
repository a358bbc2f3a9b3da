package dev.ratelimit.runtime.entry.websockets;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.RequestEnd;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quarkus.websockets.next.HttpUpgradeCheck;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;

/**
 * Keeps the upgrade request for its connection, and charges a limited {@code @OnOpen} method while a 429 can still be sent.
 * It comes after security's check and the application's own, so an upgrade that they reject is not charged.
 */
@Singleton
@Priority(-1000)
public class UpgradeCheck implements HttpUpgradeCheck {

    private final OpenMethods openMethods;

    UpgradeCheck(OpenMethods openMethods) {
        this.openMethods = openMethods;
    }

    @Override
    public Uni<CheckResult> perform(HttpUpgradeContext upgrade) {
        // Quarkus makes this bean before the engine can start.
        HttpCalls calls = HttpCalls.instance();
        HttpCall http = calls.of(routingOf(upgrade));
        CallbackCall open = new CallbackCall(CallbackCall.ON_OPEN, http);
        upgrade.userData().put(ConnectionHook.OPEN, open);
        String onOpen = openMethods.byEndpoint().get(upgrade.endpointId());
        return onOpen == null
                ? CheckResult.permitUpgrade()
                : charge(calls.engine(), onOpen, open.scope(), http.request());
    }

    /** A refusal fails the request, which {@code ProblemRoutes} then answers. */
    private Uni<CheckResult> charge(Engine engine, String onOpen, CallScope scope, RoutingContext routing) {
        // An upgraded request ends when its socket closes. To see that, the watch must begin before the upgrade.
        RequestEnd.watch(routing, () -> {
            if (routing.response().getStatusCode() != HttpResponseStatus.SWITCHING_PROTOCOLS.code()) {
                scope.abandon();
                scope.end(CallOutcome.FAILURE);
            }
            scope.close();
        });
        return engine.admission()
                .uni(scope, engine.methods().get(onOpen).requestsWithoutArguments(scope))
                .replaceWith(() -> {
                    if (routing.response().ended()) {
                        // Asking for the user has made lazy authentication answer the request.
                        scope.abandon();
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
