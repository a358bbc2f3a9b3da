package dev.ratelimit.runtime.entry;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.ExecutorRecorder;
import io.quarkus.virtual.threads.VirtualThreadsRecorder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries on with a call that had to wait, as it began: on the same Vert.x context, which holds its logging context, on
 * the same kind of thread, and in the same request scope. Make it on the calling thread.
 */
public final class ContextExecutor implements Executor {

    private static final long RESCUE_AFTER_MILLIS = 500;

    private final @Nullable Context context = Vertx.currentContext();
    private final boolean onEventLoop = Context.isOnEventLoopThread();
    private final boolean onVirtualThread =
            Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    private final ManagedContext requestScope = Arc.container().requestContext();
    private final InjectableContext.@Nullable ContextState state = requestScope.getStateIfActive();

    @Override
    public void execute(Runnable task) {
        Runnable scoped = () -> runInScope(task);
        if (context != null && onEventLoop) {
            context.runOnContext(ignored -> scoped.run());
        } else if (context != null && onVirtualThread) {
            context.runOnContext(ignored -> VirtualThreadsRecorder.getCurrent().execute(scoped));
        } else if (onVirtualThread) {
            VirtualThreadsRecorder.getCurrent().execute(scoped);
        } else {
            executeOnWorker(scoped);
        }
    }

    /**
     * The first worker may still be leaving, and its last act is to take the request scope off the Vert.x context.
     * Quarkus's executor is safe from that: it gives the task a copy of any context that still has a scope on it.
     *
     * <p>Every worker may be blocked, each waiting for a call like this one to resume. So if none has taken the task after a
     * while, a thread of another pool does.
     */
    private void executeOnWorker(Runnable task) {
        CompletableFuture<Boolean> taken = new CompletableFuture<>();
        Runnable once = () -> {
            if (taken.complete(true)) {
                task.run();
            }
        };
        if (context == null) {
            ExecutorRecorder.getCurrent().execute(once);
        } else {
            context.runOnContext(ignored -> ExecutorRecorder.getCurrent().execute(once));
        }
        taken.copy().orTimeout(RESCUE_AFTER_MILLIS, TimeUnit.MILLISECONDS).exceptionally(late -> {
            if (context instanceof ContextInternal internal) {
                internal.executeBlockingInternal(Executors.callable(once), false);
            } else {
                CompletableFuture.runAsync(once);
            }
            return false;
        });
    }

    private void runInScope(Runnable task) {
        if (state == null || !state.isValid() || requestScope.isActive()) {
            task.run();
            return;
        }
        requestScope.activate(state);
        try {
            task.run();
        } finally {
            requestScope.deactivate();
        }
    }
}
