package dev.ratelimit.runtime.time;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Logs a failure that may repeat with every call, at most once a minute for each source, from any thread. */
public final class OccasionalWarning {
    private static final long EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final int MAX_SOURCES = 100;

    private final Map<String, Long> warnedAt = new ConcurrentHashMap<>();
    private final Logger log;
    private final Logger.Level level;

    public OccasionalWarning(String category) {
        this(category, Logger.Level.WARN);
    }

    public OccasionalWarning(String category, Logger.Level level) {
        this.log = Logger.getLogger(category);
        this.level = level;
    }

    /** @param message tells the sources apart. Beyond a hundred different ones in a minute, none is logged */
    public void warn(String message, @Nullable Throwable cause) {
        long now = System.nanoTime();
        warnedAt.values().removeIf(last -> now - last >= EVERY_NANOS);
        if (warnedAt.size() < MAX_SOURCES && warnedAt.putIfAbsent(message, now) == null) {
            log.log(level, message + ". This is logged once a minute", cause);
        }
    }
}
