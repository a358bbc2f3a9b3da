package dev.ratelimit.runtime.time;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Threads for recurring tasks. A task that throws is logged, and runs again. */
public final class PeriodicTasks implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private final ScheduledExecutorService threads;

    public PeriodicTasks(int threadCount, ThreadFactory factory) {
        threads = Executors.newScheduledThreadPool(threadCount, factory);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void every(Duration period, Runnable task) {
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LOG.log(
                        threads.isShutdown() ? Logger.Level.DEBUG : Logger.Level.ERROR,
                        "A periodic rate limit task failed",
                        e);
            }
        };
        threads.scheduleWithFixedDelay(guarded, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
