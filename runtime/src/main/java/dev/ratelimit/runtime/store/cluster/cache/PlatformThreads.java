package dev.ratelimit.runtime.store.cluster.cache;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.infinispan.commons.executors.ScheduledThreadPoolExecutorFactory;
import org.infinispan.commons.executors.ThreadPoolExecutorFactory;
import org.infinispan.commons.util.concurrent.LifecycleRejectedExecutionHandler;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.executors.LazyInitializingScheduledExecutorService;
import org.infinispan.factories.GlobalComponentRegistry;
import org.infinispan.factories.KnownComponentNames;
import org.infinispan.factories.impl.BasicComponentRegistry;
import org.infinispan.factories.threads.DefaultThreadFactory;
import org.infinispan.manager.DefaultCacheManager;

/**
 * A thread pool for Infinispan that uses no virtual threads. Those share a few carrier threads with the application's, and
 * on Java 21 to 23 one that waits inside {@code synchronized} keeps its carrier. Infinispan's own switch for this applies
 * to the whole JVM.
 *
 * <p>No pool is ever full. Infinispan would then run the task on the caller, which can deadlock. Each node bounds
 * the writes in flight.
 */
record PlatformThreads(int least, int most) implements ThreadPoolExecutorFactory<ExecutorService> {

    /** A manager that is not yet started. */
    static DefaultCacheManager manager(GlobalConfigurationBuilder global) {
        int cores = Math.max(2, Runtime.getRuntime().availableProcessors());
        global.nonBlockingThreadPool().threadPoolFactory(new PlatformThreads(cores, cores));
        global.blockingThreadPool().threadPoolFactory(new PlatformThreads(0, Integer.MAX_VALUE));
        global.listenerThreadPool().threadPoolFactory(new PlatformThreads(1, 1));
        global.expirationThreadPool().threadFactory(named("expiration"));
        DefaultCacheManager manager = new DefaultCacheManager(global.build(), false);

        // The pool for timeouts has no setting.
        var timeouts = new LazyInitializingScheduledExecutorService(
                ScheduledThreadPoolExecutorFactory.create(), named("timeout"));
        var components = GlobalComponentRegistry.componentOf(manager, BasicComponentRegistry.class);
        components.replaceComponent(KnownComponentNames.TIMEOUT_SCHEDULE_EXECUTOR, timeouts, true);
        components.rewire();
        return manager;
    }

    @Override
    public ExecutorService createExecutor(ThreadFactory threads) {
        BlockingQueue<Runnable> queue = least == most ? new LinkedBlockingQueue<>() : new SynchronousQueue<>();
        var whenStopped = LifecycleRejectedExecutionHandler.getInstance();
        return new ThreadPoolExecutor(
                least, most, 1, TimeUnit.MINUTES, queue, notVirtual((DefaultThreadFactory) threads), whenStopped);
    }

    @Override
    public boolean createsNonBlockingThreads() {
        return least == most;
    }

    @Override
    public void validate() {}

    private static ThreadFactory named(String pool) {
        return notVirtual(new DefaultThreadFactory(null, Thread.NORM_PRIORITY, null, "rate-limit", pool + "-thread"));
    }

    private static ThreadFactory notVirtual(DefaultThreadFactory threads) {
        threads.useVirtualThread(false);
        return threads;
    }
}
