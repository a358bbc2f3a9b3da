package dev.ratelimit.runtime.gate;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.ExecutorRecorder;
import io.quarkus.virtual.threads.VirtualThreadsRecorder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Carries on with a call that had to wait, as it began: on the same Vert.x context, which holds its logging context, on
 * the same kind of thread, and in the same request scope. Make it on the calling thread.
 */
public final class Resumer implements Executor {

    private final @Nullable Context context = Vertx.currentContext();
    private final boolean onEventLoop = Context.isOnEventLoopThread();
    private final boolean onVirtualThread =
            Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    private final ManagedContext requestScope = Arc.container().requestContext();
    private final InjectableContext.@Nullable ContextState state = requestScope.getStateIfActive();

    @Override
    public void execute(Runnable task) {
        Runnable scoped = () -> runInScope(task);
        if (context == null) {
            (onVirtualThread ? VirtualThreadsRecorder.getCurrent() : ExecutorRecorder.getCurrent()).execute(scoped);
        } else if (onEventLoop) {
            context.runOnContext(ignored -> scoped.run());
        } else if (onVirtualThread) {
            context.runOnContext(ignored -> VirtualThreadsRecorder.getCurrent().execute(scoped));
        } else {
            context.executeBlocking(Executors.callable(scoped), false);
        }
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
