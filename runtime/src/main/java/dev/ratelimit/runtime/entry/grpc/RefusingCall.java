package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.http.Problem;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.Optional;

/** The call as the service sees it. It turns a refusal, with which the service closes it, into gRPC's own status. */
final class RefusingCall<Q, A> extends SimpleForwardingServerCall<Q, A> {
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of(Problem.GRPC_PUSHBACK, Metadata.ASCII_STRING_MARSHALLER);

    private final GrpcCall limited;
    private volatile boolean refused;

    RefusingCall(ServerCall<Q, A> call, GrpcCall limited) {
        super(call);
        this.limited = limited;
    }

    boolean wasRefused() {
        return refused;
    }

    /** gRPC reports an exception that it does not know as {@code UNKNOWN}. Any other status is the application's choice. */
    @Override
    public void close(Status status, Metadata trailers) {
        limited.closing(status);
        Problem problem = status.getCode() == Status.Code.UNKNOWN ? Problem.ofCause(status.getCause()) : null;
        if (problem == null) {
            super.close(status, trailers);
            return;
        }
        refused = true;
        Optional.ofNullable(problem.grpcPushback()).ifPresent(pushback -> trailers.put(PUSHBACK, pushback));
        super.close(Status.fromCodeValue(problem.grpcStatus()).withDescription(problem.detail()), trailers);
    }
}
