package dev.ratelimit.runtime.engine;

import io.vertx.core.impl.ContextInternal;
import jakarta.enterprise.event.Event;
import java.util.concurrent.CompletionStage;

/**
 * Fires asynchronous CDI events during a request.
 *
 * <p>Quarkus runs an observer on the Vert.x context that fired the event, and keeps the request scope in that context. If
 * the request has no scope yet, it would pick up the observer's, and lose it when the observer ends. So the observer gets
 * a copy of the context, which still has the request's logging context.
 */
public final class AsyncEvents {

    private AsyncEvents() {}

    public static <T> CompletionStage<T> fire(Event<T> event, T payload) {
        ContextInternal current = ContextInternal.current();
        if (current == null) {
            return event.fireAsync(payload);
        }
        ContextInternal copy = current.duplicate();
        copy.localContextData().putAll(current.localContextData());
        ContextInternal previous = copy.beginDispatch();
        try {
            return event.fireAsync(payload);
        } finally {
            copy.endDispatch(previous);
        }
    }
}
