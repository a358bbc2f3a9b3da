package dev.ratelimit.entries;

import dev.ratelimit.entries.endings.Work;
import io.quarkus.logging.LoggingFilter;
import io.quarkus.security.ForbiddenException;
import java.util.logging.Filter;
import java.util.logging.LogRecord;

/** Keeps the failures that tests ask for out of the log, since any other error there fails a test. */
@LoggingFilter(name = "planned-failures")
public final class PlannedFailures implements Filter {

    @Override
    public boolean isLoggable(LogRecord logged) {
        for (Throwable cause = logged.getThrown(); cause != null; cause = cause.getCause()) {
            if (cause instanceof ForbiddenException
                    || String.valueOf(cause.getMessage()).contains(Work.PLANNED)) {
                return false;
            }
        }
        return true;
    }
}
