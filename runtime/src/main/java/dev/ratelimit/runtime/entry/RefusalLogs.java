package dev.ratelimit.runtime.entry;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.store.Causes;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Keeps refusals out of the error log. Some frameworks log whatever a method throws, with its stack trace, and have no way to
 * say that an exception is routine. Only the log changes: the run still fails, and the message is still not acknowledged.
 */
@Singleton
public class RefusalLogs {
    private static final Logger LOG = Logger.getLogger(RefusalLogs.class.getName());

    private static final String GRAPHQL = "io.smallrye.graphql";

    /** The scheduler, messaging, the event bus, and GraphQL for a subscription. */
    private static final List<String> LOGGERS = List.of(
            "io.quarkus.scheduler.common.runtime.StatusEmitterInvoker",
            "io.smallrye.reactive.messaging.provider",
            "io.quarkus.vertx.core.runtime.VertxCoreRecorder",
            GRAPHQL);

    /** Messaging says with this that a channel has stopped, which is an error whatever its cause. */
    private static final String CHANNEL_STOPPED = "SRMSG00201";

    private final List<Runnable> undo = new ArrayList<>();

    /** Before the scheduler and the channels start. */
    void install(@Observes @Priority(-1) StartupEvent start) {
        for (String name : LOGGERS) {
            Logger logger = Logger.getLogger(name);
            Filter earlier = logger.getFilter();
            logger.setFilter(entry -> keeps(name, entry) && (earlier == null || earlier.isLoggable(entry)));
            undo.add(() -> logger.setFilter(earlier));
        }
    }

    /** Loggers outlive the application in dev mode. */
    @PreDestroy
    void remove() {
        undo.forEach(Runnable::run);
    }

    private static boolean keeps(String logger, LogRecord entry) {
        Throwable refusal = Causes.find(entry.getThrown(), RateLimitExceededException.class);
        // Only in GraphQL is a bad cost or key the client's mistake. Elsewhere it is the application's.
        Throwable routine = refusal != null || !GRAPHQL.equals(logger)
                ? refusal
                : Causes.find(entry.getThrown(), InvalidCallException.class);
        if (routine == null || String.valueOf(entry.getMessage()).startsWith(CHANNEL_STOPPED)) {
            return true;
        }
        LOG.fine(() -> routine.getMessage() + ", in " + entry.getLoggerName());
        return false;
    }
}
