package dev.ratelimit.runtime.entry.websockets;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.Dispatch;
import dev.ratelimit.runtime.entry.EntryPoint;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.smallrye.mutiny.Multi;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One callback of a connection, whose caller is that of the upgrade request. It is judged by its method's result, since an {@code @OnError}
 * method may hide a failure. A message that waits is not given up when the connection closes, since Quarkus too delivers every message
 * that has arrived.
 */
final class CallbackCall extends Dispatch implements EntryPoint {

    static final String ON_OPEN = "OnOpen";

    private static final String ANNOTATIONS = "io.quarkus.websockets.next.";

    private final String annotation;

    /** Null on a client's connection. */
    final @Nullable HttpCall upgrade;

    /** Null until there is a connection. */
    volatile @Nullable Backlog backlog;

    private final AtomicBoolean awaitsSubscriber = new AtomicBoolean();

    CallbackCall(String annotation, @Nullable HttpCall upgrade) {
        this.annotation = annotation;
        this.upgrade = upgrade;
        open(
                upgrade != null && opens()
                        ? upgrade.scope().carrying(upgrade, this)
                        : CallScope.open(upgrade == null ? Origin.NOWHERE : upgrade, this));
    }

    boolean opens() {
        return annotation.equals(ON_OPEN);
    }

    @Override
    public boolean matches(LimitedMethod limited, Method method) {
        return Stream.of(method.getAnnotations())
                .anyMatch(present -> present.annotationType().getName().equals(ANNOTATIONS + annotation));
    }

    @Override
    public boolean isJudgedByResult() {
        return true;
    }

    /** Quarkus sends nothing for a null. An exception would reach the application's {@code @OnError} method. */
    @Override
    public @Nullable Object suspend() {
        return null;
    }

    @Override
    public void waits(CompletableFuture<?> answer) {
        Backlog messages = backlog;
        if (messages == null) {
            requireNonNull(upgrade).waits(answer);
        } else {
            messages.callWaits();
        }
    }

    @Override
    public void answered(LimitResult result) {
        if (upgrade != null && opens()) {
            upgrade.answered(result);
        }
    }

    /** What to pass to the method for this message, which may be a {@code Multi} of all the connection's messages. */
    @Nullable
    Object argument(@Nullable Object message) {
        if (!(message instanceof Multi<?> messages)) {
            return message;
        }
        awaitsSubscriber.set(true);
        Flow.Publisher<Object> resuming = subscriber -> {
            messages.subscribe(subscriber);
            stopAwaitingSubscriber();
        };
        return Multi.createFrom().safePublisher(resuming);
    }

    void stopAwaitingSubscriber() {
        if (awaitsSubscriber.compareAndSet(true, false)) {
            requireNonNull(backlog).subscribed(1);
        }
    }

    /** The callback is over, with any {@code Multi} that it has returned. The scope of {@code @OnOpen} lasts as long as the connection. */
    void end() {
        stopAwaitingSubscriber();
        if (!opens()) {
            scope().end(CallOutcome.FAILURE);
        }
    }
}
