package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.policy.KeySource;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Who a gRPC call is from.
 *
 * @param http the call's HTTP request, or {@link Origin#NOWHERE} on the separate server
 * @param identity knows the user whom Quarkus's gRPC security has put into the request scope
 */
record GrpcOrigin(ServerCall<?, ?> call, Metadata metadata, Origin http, Origin identity, Proxies proxies)
        implements Origin {

    @Override
    public @Nullable Address address() {
        if (http.request() != null) {
            return http.address();
        }
        SocketAddress peer = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress inet
                ? SocketAddress.inetSocketAddress(inet)
                : null;
        return proxies.callerBehind(peer, this::allValues);
    }

    @Override
    public @Nullable RoutingContext request() {
        return http.request();
    }

    /** Only the last value, which is the one that {@link Metadata#get} gives the service. */
    @Override
    public List<String> headers(String name) {
        List<String> values = allValues(name);
        return values.subList(Math.max(0, values.size() - 1), values.size());
    }

    @Override
    public @Nullable String parameter(KeySource source) {
        return http.parameter(source);
    }

    @Override
    public CompletableFuture<User> user() {
        return identity.user();
    }

    private List<String> allValues(String name) {
        List<String> values = new ArrayList<>(1);
        try {
            if (name.endsWith(Metadata.BINARY_HEADER_SUFFIX)) {
                all(Metadata.Key.of(name, Metadata.BINARY_BYTE_MARSHALLER))
                        .forEach(bytes -> values.add(Base64.getEncoder().encodeToString(bytes)));
            } else {
                all(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER)).forEach(values::add);
            }
        } catch (IllegalArgumentException notAMetadataName) {
            return List.of();
        }
        return values;
    }

    private <T> Iterable<T> all(Metadata.Key<T> key) {
        return Objects.requireNonNullElse(metadata.getAll(key), List.of());
    }
}
