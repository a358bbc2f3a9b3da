package dev.ratelimit.runtime.entry.grpc;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.ScopedCallContexts;
import dev.ratelimit.runtime.http.HttpCallContexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.quarkus.arc.impl.LazyValue;
import io.quarkus.grpc.ExceptionHandlerProvider;
import io.quarkus.grpc.GlobalInterceptor;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;

/** Makes each call a {@link GrpcCall}. It is the innermost interceptor, so that no other sees a method being called twice. */
@Singleton
@GlobalInterceptor
public class ServiceInterceptor implements ServerInterceptor, Prioritized {
    /** What exists only once the application has started. Quarkus makes this bean before that. */
    private record Beans(
            HttpCallContexts contexts,
            ScopedCallContexts identities,
            Proxies proxies,
            ExceptionHandlerProvider exceptions) {}

    private final LazyValue<Beans> beans;

    ServiceInterceptor(
            Provider<Engine> engine,
            Provider<HttpCallContexts> contexts,
            Provider<ScopedCallContexts> identities,
            Provider<ExceptionHandlerProvider> exceptions) {
        this.beans = new LazyValue<>(() -> new Beans(
                contexts.get(), identities.get(), engine.get().settings().proxies(), exceptions.get()));
    }

    @Override
    public int getPriority() {
        return Integer.MIN_VALUE;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata metadata, ServerCallHandler<Q, A> next) {
        Beans with = beans.get();
        CallEnd end = requireNonNull(
                call.getAttributes().get(CallEnd.KEY), "An interceptor has dropped the call's attributes");
        RoutingContext routing = end.routing();
        Origin http = routing == null ? Origin.NOWHERE : with.contexts().of(routing);
        GrpcCall limited = new GrpcCall(
                String.valueOf(call.getMethodDescriptor().getBareMethodName()),
                new GrpcOrigin(call, metadata, http, with.identities().current(), with.proxies()),
                end);
        RefusingCall<Q, A> refusing = new RefusingCall<>(call, limited);
        ServiceListener<Q> listener = new ServiceListener<>(limited, refusing, with.exceptions());
        listener.start(() -> next.startCall(refusing, metadata));
        return listener;
    }
}
