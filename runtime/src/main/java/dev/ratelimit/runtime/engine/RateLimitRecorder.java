package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.entry.MethodSpec;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import io.quarkus.runtime.shutdown.ShutdownListener;
import java.util.List;
import java.util.function.Supplier;

/** What the build leaves for start-up to do. */
@Recorder
public class RateLimitRecorder {

    public Supplier<EngineProducer.BuildResult> buildResult(
            List<MethodSpec> methods, boolean injectsAdmin, boolean hasInfinispan) {
        return () -> new EngineProducer.BuildResult(methods, injectsAdmin, hasInfinispan);
    }

    /**
     * Starts the engine before any request arrives. The listener answers the waiters when shutdown begins, while their
     * connections are still open, and so that a graceful shutdown does not wait for them.
     */
    public ShutdownListener start(ShutdownContext shutdown) {
        Engine engine = Arc.container().instance(Engine.class).get();
        // Before the container destroys its beans, of which the Infinispan client is one.
        shutdown.addShutdownTask(engine::close);
        return new ShutdownListener() {
            @Override
            public void shutdown(ShutdownNotification notification) {
                engine.limiter().shutDown();
                notification.done();
            }
        };
    }
}
