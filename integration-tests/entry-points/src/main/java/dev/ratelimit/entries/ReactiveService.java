package dev.ratelimit.entries;

import static dev.ratelimit.entries.TagInterceptor.here;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.entries.proto.Reactive;
import dev.ratelimit.entries.proto.Text;
import io.grpc.Status;
import io.quarkus.arc.Arc;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;

@GrpcService
public class ReactiveService implements Reactive {
    private final InnerBean inner;

    ReactiveService(InnerBean inner) {
        this.inner = inner;
    }

    @Override
    @RateLimited("two")
    public Uni<Text> unary(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    @RateLimited("two")
    public Multi<Text> serverStream(Text request) {
        return Multi.createFrom().items(here(), here(), here());
    }

    @Override
    @RateLimited("two")
    public Uni<Text> clientStream(Multi<Text> requests) {
        return requests.collect().last().replaceWith(here());
    }

    @Override
    @RateLimited("two")
    public Multi<Text> bothStream(Multi<Text> requests) {
        Text here = here();
        return requests.map(request -> here);
    }

    @Override
    @Blocking
    @RateLimited("two")
    public Uni<Text> blockingUnary(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    @Blocking
    @RateLimited("two")
    public Multi<Text> blockingBothStream(Multi<Text> requests) {
        Text here = here();
        return requests.map(request -> here);
    }

    @Override
    @RateLimited("slot")
    public Multi<Text> hold(Text request) {
        return Here.endless().map(ReactiveService::text);
    }

    @Override
    public Uni<Text> inner(Text request) {
        return inner.call().map(ReactiveService::text);
    }

    @Override
    @RateLimited("api-key")
    public Uni<Text> byApiKey(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    @RateLimited("busy")
    public Uni<Text> busy(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    public Uni<Text> byPath(Text request) {
        return Uni.createFrom().item(request);
    }

    @Override
    @RateLimited("by-path")
    @RateLimited("once")
    public Uni<Text> byPathAndAnnotation(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    public Uni<Text> guessByPath(Text request) {
        return request.getValue().equals(AnyUser.PASSWORD)
                ? Uni.createFrom().item(request)
                : Uni.createFrom().failure(Status.UNAUTHENTICATED.asRuntimeException());
    }

    @Override
    @RateLimited("settled-by-path")
    public Uni<Text> settleByPath(Text request) {
        Arc.container().instance(RateLimiter.class).get().currentPermit().settle(10);
        return Uni.createFrom().item(request);
    }

    @Override
    @RateLimited("rare")
    public Uni<Text> rare(Text request) {
        return Uni.createFrom().item(here());
    }

    @Override
    @RateLimited("queue")
    public Uni<Text> queued(Text request) {
        return Uni.createFrom().item(here());
    }

    private static Text text(String value) {
        return Text.newBuilder().setValue(value).build();
    }
}
