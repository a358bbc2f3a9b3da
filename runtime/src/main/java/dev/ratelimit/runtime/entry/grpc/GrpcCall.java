package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RequestCharges;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.MutinyService;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** One gRPC call, unary or streaming. It is over when the service closes it or the client leaves. */
final class GrpcCall extends EntryCall {
    private final String name;
    private final CallEnd end;

    /** @param name of the method, as in the {@code .proto} file */
    GrpcCall(String name, Origin origin, CallEnd end) {
        super(origin, new RequestCharges());
        this.name = name;
        this.end = end;
        end.then(charges()::over);
    }

    @Override
    public boolean isEndpoint(LimitedMethod limited, Method method) {
        Class<?> service = method.getDeclaringClass();
        boolean reactive = method.getReturnType() == Uni.class || method.getReturnType() == Multi.class;
        return (BindableService.class.isAssignableFrom(service) || MutinyService.class.isAssignableFrom(service))
                && (reactive || List.of(method.getParameterTypes()).contains(StreamObserver.class))
                && method.getName().replace("_", "").equalsIgnoreCase(name.replace("_", ""));
    }

    @Override
    public boolean isAbandoned() {
        return end.isOver();
    }

    @Override
    public void watchEnd() {
        end.watchConnection();
    }

    @Override
    public void cancelOnDisconnect(CompletableFuture<?> waiting) {
        end.cancelWithCall(waiting);
    }

    /** Keeps what the application's interceptors have put into gRPC's own context. */
    @Override
    public Executor executor() {
        Context grpc = Context.current();
        Executor executor = super.executor();
        return task -> executor.execute(grpc.wrap(task));
    }

    /** The service is closing the call. */
    void closing(Status status) {
        if (status.isOk()) {
            charges().completed();
        } else {
            charges().over();
        }
    }
}
