package dev.ratelimit.runtime.entry.grpc;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.quarkus.arc.impl.LazyValue;
import io.quarkus.grpc.ExceptionHandlerProvider;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;

/** Opens the scope of each {@link GrpcCall}. It is the innermost interceptor, so that no other sees a method being called twice. */
@Singleton
@GlobalInterceptor
public class ServiceInterceptor implements ServerInterceptor, Prioritized {
    /** What exists only once the application has started. Quarkus makes this bean before that. */
    private record Beans(HttpCalls calls, CurrentScope identities, ExceptionHandlerProvider exceptions) {}

    private final LazyValue<Beans> beans;

    ServiceInterceptor(
            Provider<HttpCalls> calls,
            Provider<CurrentScope> identities,
            Provider<ExceptionHandlerProvider> exceptions) {
        this.beans = new LazyValue<>(() -> new Beans(calls.get(), identities.get(), exceptions.get()));
    }

    @Override
    public int getPriority() {
        return Integer.MIN_VALUE;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata metadata, ServerCallHandler<Q, A> next) {
        Beans with = beans.get();
        GrpcCall limited = requireNonNull(
                call.getAttributes().get(GrpcCall.KEY), "An interceptor has dropped the call's attributes");
        HttpCall http = limited.routing == null ? null : with.calls().of(limited.routing);
        Origin request = http == null ? Origin.NOWHERE : http;
        Proxies proxies = with.calls().engine().settings().proxies();
        limited.open(new GrpcOrigin(call, metadata, request, with.identities().user(), proxies), http);
        RefusingCall<Q, A> refusing = new RefusingCall<>(call, limited);
        ServiceListener<Q> listener = new ServiceListener<>(limited, refusing, with.exceptions());
        listener.start(() -> next.startCall(refusing, metadata));
        return listener;
    }
}
