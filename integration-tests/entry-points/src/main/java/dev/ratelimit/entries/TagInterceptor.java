package dev.ratelimit.entries;

import dev.ratelimit.entries.proto.Text;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.inject.Singleton;

/** Puts a value into gRPC's own context, as applications do with metadata. A method that has waited must still see it. */
@Singleton
@GlobalInterceptor
public class TagInterceptor implements ServerInterceptor {
    private static final Context.Key<String> TAG = Context.key("tag");

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata metadata, ServerCallHandler<Q, A> next) {
        return Contexts.interceptCall(Context.current().withValue(TAG, "set"), call, metadata, next);
    }

    static Text here() {
        return Text.newBuilder()
                .setValue(TAG.get() == null ? "without gRPC's context" : Here.inRequestScope())
                .build();
    }
}
