package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.ContextExecutor;
import dev.ratelimit.runtime.entry.Dispatch;
import dev.ratelimit.runtime.entry.EntryPoint;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.WaitingCalls;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.RequestEnd;
import io.grpc.Attributes;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.MutinyService;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call, unary or streaming. It has succeeded if the service closes it with {@code OK}, and is over then or when the client leaves.
 * {@link CallEndInterceptor} makes it, and {@link ServiceInterceptor} opens its scope. Any thread may end it.
 */
final class GrpcCall extends Dispatch implements EntryPoint {

    static final Attributes.Key<GrpcCall> KEY = Attributes.Key.create(GrpcCall.class.getName());

    /** Null on the separate server. */
    final @Nullable RoutingContext routing;

    private final String name;
    private final WaitingCalls waiting = new WaitingCalls();
    private final AtomicBoolean watched = new AtomicBoolean();
    private volatile boolean over;

    /** @param name of the method, as in the {@code .proto} file */
    GrpcCall(String name, @Nullable RoutingContext routing) {
        this.name = name.replace("_", "");
        this.routing = routing;
    }

    void open(Origin origin, @Nullable HttpCall http) {
        open(http == null ? CallScope.open(origin, this) : http.scope().carrying(origin, this));
        if (over) {
            end();
        }
    }

    /** The service is closing the call. */
    void closing(Status status) {
        HttpCall http = routing == null ? null : HttpCall.ifAny(routing);
        if (http != null) {
            http.end().carriedCallEnds(httpStatus(status));
        }
        scope().judge(status.isOk() ? CallOutcome.SUCCESS : CallOutcome.failedWith(httpStatus(status)));
        scope().close();
    }

    /** As google.rpc.Code maps them. */
    private static int httpStatus(Status status) {
        return switch (status.getCode()) {
            case OK -> 200;
            case INVALID_ARGUMENT, FAILED_PRECONDITION, OUT_OF_RANGE -> 400;
            case UNAUTHENTICATED -> 401;
            case PERMISSION_DENIED -> 403;
            case NOT_FOUND -> 404;
            case ALREADY_EXISTS, ABORTED -> 409;
            case RESOURCE_EXHAUSTED -> 429;
            case CANCELLED -> 499;
            case UNKNOWN, INTERNAL, DATA_LOSS -> 500;
            case UNIMPLEMENTED -> 501;
            case UNAVAILABLE -> 503;
            case DEADLINE_EXCEEDED -> 504;
        };
    }

    void cancelled() {
        end();
        waiting.clientLeft();
    }

    void end() {
        over = true;
        if (isOpen()) {
            scope().end(CallOutcome.FAILURE);
        }
    }

    @Override
    public boolean matches(LimitedMethod limited, Method method) {
        Class<?> service = method.getDeclaringClass();
        boolean reactive = method.getReturnType() == Uni.class || method.getReturnType() == Multi.class;
        return (BindableService.class.isAssignableFrom(service) || MutinyService.class.isAssignableFrom(service))
                && (reactive || List.of(method.getParameterTypes()).contains(StreamObserver.class))
                && method.getName().replace("_", "").equalsIgnoreCase(name);
    }

    @Override
    public boolean isUnwanted() {
        return over;
    }

    /** The Vert.x server does not cancel a call whose connection breaks. */
    @Override
    public void watchEnd() {
        RoutingContext request = routing;
        if (request != null && watched.compareAndSet(false, true)) {
            RequestEnd.watch(request, () -> {
                if (request.response().ended()) {
                    end();
                } else {
                    cancelled();
                }
            });
        }
    }

    @Override
    public void waits(CompletableFuture<?> answer) {
        waiting.add(answer);
        watchEnd();
    }

    /** Keeps what the application's interceptors have put into gRPC's own context. */
    @Override
    public Executor executor() {
        Context grpc = Context.current();
        Executor executor = new ContextExecutor();
        return task -> executor.execute(grpc.wrap(task));
    }
}
