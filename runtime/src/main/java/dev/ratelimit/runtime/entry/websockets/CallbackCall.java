package dev.ratelimit.runtime.entry.websockets;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RequestCharges;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.PolicyPermit;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.smallrye.mutiny.Multi;
import io.vertx.core.http.WebSocketBase;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One callback of a connection, whose caller is that of the upgrade request. A message that waits is not given up when the
 * connection closes, since Quarkus too delivers every message that has arrived.
 */
final class CallbackCall extends EntryCall {
    private static final String ANNOTATIONS = "io.quarkus.websockets.next.";

    private final String annotation;
    private final WebSocketBase socket;
    private final Backlog backlog;

    /** Set if this is the {@code @OnOpen} call, which shares the charges of that request. They end with the socket. */
    private final @Nullable HttpCallContext opens;

    private final AtomicBoolean paused = new AtomicBoolean();
    private volatile boolean awaitsSubscriber;
    private volatile boolean turnedAway;

    private CallbackCall(
            String annotation, Origin origin, @Nullable HttpCallContext opens, WebSocketBase socket, Backlog backlog) {
        super(origin, opens == null ? new RequestCharges() : opens.charges());
        this.annotation = annotation;
        this.opens = opens;
        this.socket = socket;
        this.backlog = backlog;
    }

    static CallbackCall of(
            String annotation, @Nullable HttpCallContext upgrade, WebSocketBase socket, Backlog backlog) {
        return new CallbackCall(
                annotation,
                upgrade == null ? Origin.NOWHERE : upgrade,
                annotation.equals("OnOpen") ? upgrade : null,
                socket,
                backlog);
    }

    @Override
    public boolean isEndpoint(LimitedMethod limited, Method method) {
        return Stream.of(method.getAnnotations())
                .anyMatch(present -> present.annotationType().getName().equals(ANNOTATIONS + annotation));
    }

    /** Quarkus sends nothing for a null. An exception would reach the application's {@code @OnError} method. */
    @Override
    public @Nullable Object suspend() {
        return null;
    }

    /** What to pass to the method for this message, which may be a {@code Multi} of all the connection's messages. */
    @Nullable
    Object argument(@Nullable Object message) {
        if (!(message instanceof Multi<?> messages)) {
            return message;
        }
        awaitsSubscriber = true;
        Flow.Publisher<Object> resuming = subscriber -> {
            awaitsSubscriber = false;
            messages.subscribe(subscriber);
            resumeReading();
        };
        return Multi.createFrom().safePublisher(resuming);
    }

    /** The call has to wait. Quarkus drops the messages of a {@code Multi} that has no subscriber, so none is read meanwhile. */
    @Override
    public void cancelOnDisconnect(CompletableFuture<?> waiting) {
        backlog.callWaits();
        if (awaitsSubscriber && paused.compareAndSet(false, true)) {
            socket.pause();
        }
    }

    @Override
    public void abandon() {
        turnedAway = true;
        super.abandon();
    }

    /** Whether this is the {@code @OnOpen} call, and its method will not run. */
    boolean failedToOpen() {
        return turnedAway && opens != null;
    }

    /**
     * It may run twice, which changes nothing.
     *
     * @param cutShort whether the connection has closed while the method's {@code Multi} was running, which counts as a failure
     */
    void end(boolean cutShort) {
        resumeReading();
        if (opens == null) {
            if (cutShort) {
                charges().markFailed();
            }
            charges().completed();
            return;
        }
        charges().ended(HttpResponseStatus.SWITCHING_PROTOCOLS.code());
        LimitResult.Admitted paid = charges().paid();
        if (paid != null) {
            paid.permits().forEach(PolicyPermit::stopAwaitingOutcome);
        }
    }

    private void resumeReading() {
        if (paused.compareAndSet(true, false)) {
            socket.resume();
        }
    }
}
