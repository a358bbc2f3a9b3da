package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.quarkus.vertx.web.Param;
import io.quarkus.vertx.web.ReactiveRoutes;
import io.quarkus.vertx.web.Route;
import io.quarkus.vertx.web.RouteBase;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

@ApplicationScoped
@RouteBase(path = "routes")
public class Routes {
    private final InnerBean inner;

    Routes(InnerBean inner) {
        this.inner = inner;
    }

    @Route(path = "void")
    @RateLimited("two")
    void nothing(RoutingContext routing) {
        routing.end(Here.inRequestScope());
    }

    @Route
    @RateLimited("two")
    String plain() {
        return Here.inRequestScope();
    }

    @Route
    @Blocking
    @RateLimited("two")
    String blocking() {
        return Here.inRequestScope();
    }

    @Route
    @RateLimited("two")
    Uni<String> uni() {
        return Uni.createFrom().item(Here.inRequestScope());
    }

    @Route
    @RateLimited("two")
    CompletionStage<String> stage() {
        return CompletableFuture.completedFuture(Here.inRequestScope());
    }

    @Route
    @RateLimited("two")
    Multi<String> multi() {
        return Here.multi();
    }

    @Route
    Uni<String> inner() {
        return inner.call();
    }

    @Route(produces = ReactiveRoutes.EVENT_STREAM)
    @RateLimited("slot")
    Multi<String> hold() {
        return Here.endless();
    }

    @Route
    @RateLimited("slot")
    void holdVoid(RoutingContext routing) {
        routing.response().setChunked(true).write(Here.inRequestScope() + "\n");
    }

    @Route
    @RateLimited(value = "metered", keyFrom = "account", costFrom = "cost")
    String metered(@Param String account, @Param Integer cost) {
        return Here.inRequestScope();
    }

    @Route
    @RateLimited("guess")
    void guess(@Param String password, RoutingContext routing) {
        routing.response()
                .setStatusCode(password.equals(AnyUser.PASSWORD) ? 200 : 401)
                .end();
    }

    @Route
    @RateLimited("queue")
    String queued() {
        return Here.inRequestScope();
    }

    @Route
    @RateLimited("queue")
    Uni<String> queuedUni() {
        return Uni.createFrom().item(Here.inRequestScope());
    }

    @Route(methods = Route.HttpMethod.OPTIONS)
    @RateLimited("once")
    String options() {
        return Here.inRequestScope();
    }

    @Route
    @RateLimited("once")
    String everyMethod() {
        return Here.inRequestScope();
    }

    @Route
    Uni<String> queuedInner() {
        return inner.queued();
    }
}
