package dev.ratelimit.runtime.entry.grpc;

import dev.ratelimit.runtime.http.RequestEnd;
import io.grpc.Attributes;
import io.vertx.ext.web.RoutingContext;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Finds out when a gRPC call is over. Any thread may use it. */
final class CallEnd {
    static final Attributes.Key<CallEnd> KEY = Attributes.Key.create(CallEnd.class.getName());

    private final @Nullable RoutingContext routing;
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private final Set<CompletableFuture<?>> waiting = ConcurrentHashMap.newKeySet(1);
    private final AtomicBoolean watched = new AtomicBoolean();

    /** @param routing null on the separate server */
    CallEnd(@Nullable RoutingContext routing) {
        this.routing = routing;
    }

    @Nullable
    RoutingContext routing() {
        return routing;
    }

    /** The client has cancelled the call. */
    void cancelled() {
        ended();
        waiting.forEach(call -> call.cancel(false));
    }

    void ended() {
        over.complete(true);
    }

    boolean isOver() {
        return over.isDone();
    }

    void then(Runnable action) {
        over.thenRun(action);
    }

    /** The Vert.x server does not cancel a call whose connection breaks. */
    void watchConnection() {
        RoutingContext request = routing;
        if (request != null && watched.compareAndSet(false, true)) {
            RequestEnd.watch(request, () -> {
                if (request.response().ended()) {
                    ended();
                } else {
                    cancelled();
                }
            });
        }
    }

    /** One set serves all that wait, so that a long stream keeps nothing of past calls. */
    @SuppressWarnings("CollectionUndefinedEquality")
    void cancelWithCall(CompletableFuture<?> call) {
        waiting.add(call);
        call.whenComplete((done, failure) -> waiting.remove(call));
        watchConnection();
    }
}
