package dev.ratelimit.runtime.entry.websockets;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.http.Problem;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.quarkus.websockets.next.CloseReason;
import io.quarkus.websockets.next.Connection;
import io.quarkus.websockets.next.UserData;
import io.quarkus.websockets.next.runtime.WebSocketEndpoint;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.WebSocketBase;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection. The build gives Quarkus's {@code WebSocketEndpointBase} a field for it, and makes that class pass each
 * callback through {@link #callback} and each {@code Multi} that a callback returns through {@link #stream}.
 */
public final class ConnectionHook {
    /** The call of {@code @OnOpen}, which {@link UpgradeCheck} leaves for the connection. */
    static final UserData.TypedKey<CallbackCall> OPEN = new UserData.TypedKey<>(ConnectionHook.class.getName());

    private static final int MAX_REASON_BYTES = 123;

    private final Connection connection;
    private final Backlog backlog;
    private final CallbackCall open;

    /** The calls whose {@code Multi} is running. Quarkus does not cancel it when the connection closes. */
    private final Set<CallbackCall> streams = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;
    private volatile boolean failedToOpen;

    private ConnectionHook(Connection connection, Backlog backlog) {
        CallbackCall upgraded = connection.userData().remove(OPEN);
        this.connection = connection;
        this.backlog = backlog;
        this.open = upgraded == null ? new CallbackCall(CallbackCall.ON_OPEN, null) : upgraded;
    }

    public static ConnectionHook of(WebSocketEndpoint endpoint, Connection connection, WebSocketBase socket) {
        int subscribers = (endpoint.consumedTextMultiType() == null ? 0 : 1)
                + (endpoint.consumedBinaryMultiType() == null ? 0 : 1);
        return new ConnectionHook(connection, new Backlog(socket, subscribers));
    }

    /**
     * Quarkus calls this when the event arrives, and the result when it is the event's turn.
     *
     * @param action calls the application's method, sends its result, and hands its failure to any {@code @OnError} method
     * @param annotation the simple name of the annotation on that method
     */
    public Function<Object, Uni<Void>> callback(Function<Object, Uni<Void>> action, String annotation) {
        if (annotation.equals("OnClose")) {
            closed = true;
            streams.forEach(CallbackCall::end);
            open.scope().close();
        }
        backlog.arrived();
        return message -> {
            if (failedToOpen && annotation.endsWith("Message")) {
                backlog.ended();
                return Uni.createFrom().voidItem();
            }
            CallbackCall call =
                    annotation.equals(CallbackCall.ON_OPEN) ? open : new CallbackCall(annotation, open.upgrade);
            call.backlog = backlog;

            Object argument = call.argument(message);
            return Uni.createFrom()
                    .completionStage(call.run(() -> action.apply(argument)))
                    .chain(Function.identity())
                    .onTermination()
                    .invoke((done, failure, cancelled) -> returned(call, failure))
                    .onFailure(ConnectionHook::isOurs)
                    .recoverWithUni(failure -> close(failure))
                    .call(() -> closeIfNotOpened(call));
        };
    }

    /** @param sending fails only with what no {@code @OnError} method has handled */
    public Multi<Object> stream(Multi<Object> sending) {
        Multi<Object> closing = sending.onFailure(ConnectionHook::isOurs)
                .recoverWithMulti(failure -> close(failure).toMulti());
        CallScope scope = CurrentScope.bound();
        if (scope == null || !(scope.entry() instanceof CallbackCall call)) {
            return closing;
        }
        streams.add(call);
        if (closed) {
            call.end();
        }
        return closing.invoke(call::stopAwaitingSubscriber)
                .onCompletion()
                .call(() -> closeIfNotOpened(call))
                .onTermination()
                .invoke(() -> {
                    streams.remove(call);
                    call.end();
                });
    }

    /** The callback has sent its result, or has begun a stream. */
    private void returned(CallbackCall call, @Nullable Throwable failure) {
        backlog.ended();

        if (call.opens()) {
            call.scope().judge(CallOutcome.of(failure));
        }
        if (call.opens() && failure != null) {
            // Quarkus calls no method that takes a Multi after this.
            backlog.subscribed(2);
        }
        if (!streams.contains(call)) {
            call.end();
        } else if (!call.scope().isWaiting()) {
            call.stopAwaitingSubscriber();
        }
    }

    /** An {@code @OnError} method may have answered the refusal of {@code @OnOpen}. The connection must not go on without it. */
    private Uni<Void> closeIfNotOpened(CallbackCall call) {
        if (!call.opens() || !call.scope().isAbandoned()) {
            return Uni.createFrom().voidItem();
        }
        failedToOpen = true;
        backlog.subscribed(2);
        return close(new CloseReason(WebSocketCloseStatus.TRY_AGAIN_LATER.code()));
    }

    private static boolean isOurs(Throwable failure) {
        return Problem.ofCause(failure) != null;
    }

    private Uni<Void> close(Throwable failure) {
        Problem problem = requireNonNull(Problem.ofCause(failure));
        WebSocketCloseStatus status =
                problem.kind() != null ? WebSocketCloseStatus.TRY_AGAIN_LATER : WebSocketCloseStatus.POLICY_VIOLATION;
        boolean fits = problem.detail().getBytes(StandardCharsets.UTF_8).length <= MAX_REASON_BYTES;
        return close(new CloseReason(status.code(), fits ? problem.detail() : status.reasonText()));
    }

    private Uni<Void> close(CloseReason reason) {
        return connection.isClosed()
                ? Uni.createFrom().voidItem()
                : connection.close(reason).onFailure().recoverWithNull();
    }
}
