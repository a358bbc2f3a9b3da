package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.entry.Causes;
import dev.ratelimit.runtime.http.Problem;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Optional;

/** The call as the service sees it. It turns a refusal, with which the service closes it, into gRPC's own status. */
final class RefusingCall<Q, A> extends SimpleForwardingServerCall<Q, A> {
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    private static final String DO_NOT_RETRY = "-1";
    private static final long NANOS_PER_MILLI = 1_000_000;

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
        Throwable cause = status.getCode() == Status.Code.UNKNOWN ? status.getCause() : null;
        RateLimitExceededException exceeded = Causes.find(cause, RateLimitExceededException.class);
        InvalidCallException invalid = Causes.find(cause, InvalidCallException.class);
        if (exceeded != null) {
            refuse(exceeded.refusal(), trailers);
        } else if (invalid != null) {
            refused = true;
            super.close(
                    Status.INVALID_ARGUMENT.withDescription(Problem.of(invalid).detail()), trailers);
        } else {
            super.close(status, trailers);
        }
    }

    private void refuse(Refusal refusal, Metadata trailers) {
        refused = true;
        Optional<Duration> wait = refusal.retryAfter();
        if (wait.isPresent()) {
            trailers.put(
                    PUSHBACK,
                    Long.toString(wait.get().plusNanos(NANOS_PER_MILLI - 1).toMillis()));
        } else if (refusal.reason() != Refusal.Reason.UNAVAILABLE) {
            trailers.put(PUSHBACK, DO_NOT_RETRY);
        }
        Status status = refusal.status() == HttpResponseStatus.SERVICE_UNAVAILABLE.code()
                ? Status.UNAVAILABLE
                : Status.RESOURCE_EXHAUSTED;
        super.close(status.withDescription(Problem.of(refusal).detail()), trailers);
    }
}
