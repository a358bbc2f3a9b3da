package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import java.util.logging.Filter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.infinispan.topology.CacheTopology;
import org.jspecify.annotations.Nullable;

/**
 * Infinispan and JGroups report every start, view and rebalance, and every failed write, while the limiter logs an outage
 * once. This drops those lines when they are about our cluster, and leaves an application's own Infinispan alone. A
 * category that is set to DEBUG shows everything.
 */
final class InfinispanLogFilter {
    private static final String FAILED_WRITES = "org.infinispan.interceptors.impl.InvocationContextInterceptor";
    private static final String MERGES = "org.infinispan.partitionhandling.impl.PreferAvailabilityStrategy";

    /** Our cluster's threads have its node's name in theirs. */
    private static final Set<String> NODE_NAMES = new CopyOnWriteArraySet<>();

    /** When all nodes stop together, Infinispan reports lost data. The folders have it. */
    static final Set<String> STOPPING = new CopyOnWriteArraySet<>();

    private static final ThreadLocal<@Nullable String> STARTING_OR_STOPPING = new ThreadLocal<>();

    /** A filter lasts only as long as its logger is referred to. */
    private static final List<Logger> LOGGERS = Stream.of(
                    "org.infinispan.CONTAINER",
                    "org.infinispan.CLUSTER",
                    "org.infinispan.CONFIG",
                    "org.infinispan.LIFECYCLE",
                    FAILED_WRITES,
                    MERGES,
                    "org.infinispan.statetransfer.StateConsumerImpl",
                    "org.jgroups.JChannel",
                    "org.jgroups.protocols.pbcast.GMS")
            .map(Logger::getLogger)
            .toList();

    static {
        LOGGERS.forEach(logger -> {
            Filter earlier = logger.getFilter();
            logger.setFilter(line -> (logger.isLoggable(Level.FINE) || !isOurNoise(line))
                    && (earlier == null || earlier.isLoggable(line)));
        });
    }

    private InfinispanLogFilter() {}

    /** Runs a task that starts or stops the node with this name. */
    static <T> T quietly(String nodeName, Supplier<T> task) {
        NODE_NAMES.add(nodeName);
        STARTING_OR_STOPPING.set(nodeName);
        try {
            return task.get();
        } finally {
            STARTING_OR_STOPPING.remove();
        }
    }

    private static boolean isOurNoise(LogRecord line) {
        // A failed write may be logged on the caller's thread, and by each owner, but names its keys.
        if (Arrays.toString(line.getParameters()).contains(BucketKey.class.getSimpleName())) {
            return true;
        }
        return isOurThread()
                && (line.getLevel().intValue() < Level.WARNING.intValue()
                        || FAILED_WRITES.equals(line.getLoggerName())
                        || isAboutInternalCache(line)
                        || isThreadOf(STOPPING));
    }

    /**
     * At every merge, Infinispan warns that it ignores one side of its own configuration cache. That cache holds no
     * buckets, and is the only replicated one.
     */
    private static boolean isAboutInternalCache(LogRecord line) {
        return Stream.ofNullable(line.getParameters())
                .flatMap(Arrays::stream)
                .anyMatch(parameter -> parameter instanceof CacheTopology topology
                        && topology.getCurrentCH().isReplicated());
    }

    private static boolean isOurThread() {
        return isThreadOf(NODE_NAMES);
    }

    private static boolean isThreadOf(Set<String> nodeNames) {
        String name = Objects.requireNonNullElse(
                STARTING_OR_STOPPING.get(), Thread.currentThread().getName());
        return nodeNames.stream().anyMatch(name::contains);
    }
}
