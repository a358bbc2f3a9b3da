package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.entry.CurrentScope;
import io.grpc.Attributes;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.quarkus.grpc.GlobalInterceptor;
import io.vertx.core.Context;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/**
 * Makes each call a {@link GrpcCall}, and tells that of its end. It is the outermost interceptor, because further in the HTTP request is out of reach,
 * and a cancellation waits behind a blocking method.
 */
@Singleton
@GlobalInterceptor
public class CallEndInterceptor implements ServerInterceptor, Prioritized {
    @Override
    public int getPriority() {
        return Integer.MAX_VALUE;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata metadata, ServerCallHandler<Q, A> next) {
        GrpcCall limited =
                new GrpcCall(String.valueOf(call.getMethodDescriptor().getBareMethodName()), httpRequest());
        ServerCall<Q, A> marked = new SimpleForwardingServerCall<>(call) {
            @Override
            public Attributes getAttributes() {
                return super.getAttributes().toBuilder()
                        .set(GrpcCall.KEY, limited)
                        .build();
            }
        };
        return new SimpleForwardingServerCallListener<>(next.startCall(marked, metadata)) {
            @Override
            public void onCancel() {
                limited.cancelled();
                super.onCancel();
            }

            @Override
            public void onComplete() {
                limited.end();
                super.onComplete();
            }
        };
    }

    /** On the Vert.x server, Quarkus leaves the request there while the call starts. */
    private static @Nullable RoutingContext httpRequest() {
        Context context = CurrentScope.ownContext();
        return context == null ? null : context.getLocal(RoutingContext.class.getName());
    }
}
