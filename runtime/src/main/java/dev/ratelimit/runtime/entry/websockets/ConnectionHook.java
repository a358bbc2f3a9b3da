package dev.ratelimit.runtime.entry.websockets;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.http.Problem;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.quarkus.websockets.next.CloseReason;
import io.quarkus.websockets.next.Connection;
import io.quarkus.websockets.next.UserData;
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
    static final UserData.TypedKey<HttpCallContext> UPGRADE_REQUEST =
            new UserData.TypedKey<>(ConnectionHook.class.getName());

    private static final int MAX_REASON_BYTES = 123;

    private final Connection connection;
    private final WebSocketBase socket;
    private final Backlog backlog;

    /** Null on a client's connection. */
    private final @Nullable HttpCallContext upgrade;

    /** The calls whose {@code Multi} is running. Quarkus does not cancel it when the connection closes. */
    private final Set<CallbackCall> streams = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;
    private volatile boolean failedToOpen;

    private ConnectionHook(Connection connection, WebSocketBase socket) {
        this.connection = connection;
        this.socket = socket;
        this.backlog = new Backlog(socket);
        this.upgrade = connection.userData().remove(UPGRADE_REQUEST);
    }

    public static ConnectionHook of(Connection connection, WebSocketBase socket) {
        return new ConnectionHook(connection, socket);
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
            streams.forEach(call -> call.end(true));
        }
        backlog.arrived();
        return message -> {
            if (failedToOpen && annotation.endsWith("Message")) {
                backlog.ended();
                return Uni.createFrom().voidItem();
            }
            CallbackCall call = CallbackCall.of(annotation, upgrade, socket, backlog);
            Object argument = call.argument(message);
            return Uni.createFrom()
                    .completionStage(call.dispatch(() -> action.apply(argument)))
                    .chain(Function.identity())
                    .onTermination()
                    .invoke(() -> {
                        backlog.ended();
                        if (!streams.contains(call)) {
                            call.end(false);
                        }
                    })
                    .onFailure(ConnectionHook::isOurs)
                    .recoverWithUni(failure -> close(failure))
                    .call(() -> closeIfNotOpened(call));
        };
    }

    /** @param sending fails only with what no {@code @OnError} method has handled */
    public Multi<Object> stream(Multi<Object> sending) {
        Multi<Object> closing = sending.onFailure(ConnectionHook::isOurs)
                .recoverWithMulti(failure -> close(failure).toMulti());
        if (!(EntryCall.current() instanceof CallbackCall call)) {
            return closing;
        }
        streams.add(call);
        if (closed) {
            call.end(true);
        }
        return closing.onCompletion()
                .call(() -> closeIfNotOpened(call))
                .onTermination()
                .invoke(() -> {
                    streams.remove(call);
                    call.end(closed);
                });
    }

    /** An {@code @OnError} method may have answered the refusal of {@code @OnOpen}. The connection must not go on without it. */
    private Uni<Void> closeIfNotOpened(CallbackCall call) {
        if (!call.failedToOpen()) {
            return Uni.createFrom().voidItem();
        }
        failedToOpen = true;
        return close(new CloseReason(WebSocketCloseStatus.TRY_AGAIN_LATER.code()));
    }

    private static boolean isOurs(Throwable failure) {
        return Problem.ofFailure(failure) != null;
    }

    private Uni<Void> close(Throwable failure) {
        WebSocketCloseStatus status = failure instanceof RateLimitExceededException
                ? WebSocketCloseStatus.TRY_AGAIN_LATER
                : WebSocketCloseStatus.POLICY_VIOLATION;
        return close(reason(status, requireNonNull(Problem.ofFailure(failure))));
    }

    private Uni<Void> close(CloseReason reason) {
        return connection.isClosed()
                ? Uni.createFrom().voidItem()
                : connection.close(reason).onFailure().recoverWithNull();
    }

    private static CloseReason reason(WebSocketCloseStatus status, Problem problem) {
        boolean fits = problem.detail().getBytes(StandardCharsets.UTF_8).length <= MAX_REASON_BYTES;
        return new CloseReason(status.code(), fits ? problem.detail() : status.reasonText());
    }
}
