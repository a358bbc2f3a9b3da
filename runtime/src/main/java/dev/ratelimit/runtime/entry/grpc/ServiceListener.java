package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.store.Causes;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.quarkus.grpc.ExceptionHandlerProvider;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands a call's events to the service. gRPC calls the method when the call starts, if the client streams, and otherwise when
 * the client has sent its message. While the method waits, later events are held. They are few, since the service has asked
 * for no more messages.
 *
 * <p>gRPC delivers one event at a time, and only a method on the event loop makes events wait, so there is no lock.
 */
final class ServiceListener<Q> extends ServerCall.Listener<Q> {
    private final GrpcCall limited;
    private final RefusingCall<Q, ?> call;
    private final ExceptionHandlerProvider exceptions;

    private ServerCall.Listener<Q> service = new ServerCall.Listener<>() {};
    private @Nullable Queue<Runnable> held;

    ServiceListener(GrpcCall limited, RefusingCall<Q, ?> call, ExceptionHandlerProvider exceptions) {
        this.limited = limited;
        this.call = call;
        this.exceptions = exceptions;
    }

    void start(Supplier<ServerCall.Listener<Q>> startCall) {
        deliver(() -> service = startCall.get());
    }

    @Override
    public void onMessage(Q message) {
        deliverUnlessRefused(() -> service.onMessage(message));
    }

    @Override
    public void onHalfClose() {
        deliverUnlessRefused(() -> service.onHalfClose());
    }

    @Override
    public void onReady() {
        deliverUnlessRefused(() -> service.onReady());
    }

    @Override
    public void onCancel() {
        deliver(() -> service.onCancel());
    }

    @Override
    public void onComplete() {
        deliver(() -> service.onComplete());
    }

    private void deliverUnlessRefused(Runnable event) {
        deliver(() -> {
            if (!call.wasRefused()) {
                event.run();
            }
        });
    }

    private void deliver(Runnable event) {
        if (held != null) {
            held.add(event);
            return;
        }
        CompletableFuture<?> delivery = limited.run(Executors.callable(event));
        if (delivery.isDone()) {
            finish(delivery);
            return;
        }
        Queue<Runnable> later = new ArrayDeque<>();
        held = later;
        delivery.whenComplete((done, failure) -> {
            held = null;
            closeIfThrows(() -> finish(delivery));
            later.forEach(next -> closeIfThrows(() -> deliver(next)));
        });
    }

    /** Closes a call that was refused, and throws what the service has thrown. */
    private void finish(CompletableFuture<?> delivery) {
        Throwable failure = delivery.handle((done, thrown) -> thrown == null ? null : Causes.unwrap(thrown))
                .join();
        if (failure == null || (failure instanceof CancellationException && limited.isUnwanted())) {
            return;
        }
        if (failure instanceof RateLimitExceededException || failure instanceof InvalidCallException) {
            call.close(Status.UNKNOWN.withCause(failure), new Metadata());
        } else if (failure instanceof Error error) {
            throw error;
        } else {
            throw Causes.unchecked(failure);
        }
    }

    /** After a wait, Quarkus's own exception handler is no longer on the stack. */
    private void closeIfThrows(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error thrown) {
            if (!limited.isUnwanted()) {
                Throwable mapped = exceptions.transform(thrown);
                call.close(
                        ExceptionHandlerProvider.toStatus(mapped),
                        ExceptionHandlerProvider.toTrailers(mapped).orElseGet(Metadata::new));
            }
        }
    }
}
