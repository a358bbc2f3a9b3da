package dev.ratelimit.runtime.store.cluster.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class InfinispanLogFilterTest {
    private static final String NODE = "127.0.0.1:1";

    private static boolean isShown(String category, Level level, Object... parameters) {
        LogRecord line = new LogRecord(level, "message");
        line.setLoggerName(category);
        line.setParameters(parameters);
        Logger logger = Logger.getLogger(category);
        Level before = logger.getLevel();
        logger.setLevel(Level.INFO);
        try {
            return logger.getFilter().isLoggable(line);
        } finally {
            logger.setLevel(before);
        }
    }

    @Test
    void onlyOurOwnClustersProgressIsDropped() {
        assertThat(InfinispanLogFilter.quietly(
                        NODE,
                        () -> List.of(
                                isShown("org.infinispan.CLUSTER", Level.INFO),
                                isShown("org.infinispan.CLUSTER", Level.WARNING))))
                .containsExactly(false, true);
        assertThat(CompletableFuture.supplyAsync(
                                () -> isShown("org.infinispan.CLUSTER", Level.INFO),
                                task -> new Thread(task, "jgroups-1," + NODE).start())
                        .join())
                .isFalse();
        assertThat(isShown("org.infinispan.CLUSTER", Level.INFO))
                .as("the application's own")
                .isTrue();
        assertThat(Logger.getLogger("org.infinispan").getLevel()).isNull();
    }

    @Test
    void onlyFailedWritesToOurKeysAreDropped() {
        String category = "org.infinispan.interceptors.impl.InvocationContextInterceptor";
        InfinispanLogFilter.quietly(NODE, () -> true);
        assertThat(isShown(category, Level.SEVERE, List.of(BucketKey.perKey(1, 2))))
                .isFalse();
        assertThat(isShown(category, Level.SEVERE, List.of("order-7"))).isTrue();
    }
}
