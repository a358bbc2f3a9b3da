package dev.ratelimit.runtime.store.file;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jboss.logmanager.formatters.PatternFormatter;

/** Collects the limiter's log or another category, each line after its level, until it is closed. */
public final class LoggedLines extends Handler implements AutoCloseable {
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final Logger logger;

    public LoggedLines() {
        this("dev.ratelimit");
    }

    public LoggedLines(String category) {
        logger = Logger.getLogger(category);
        logger.addHandler(this);
    }

    public List<String> at(String level) {
        return lines.stream().filter(line -> line.startsWith(level)).toList();
    }

    @Override
    public void publish(LogRecord entry) {
        lines.add(new PatternFormatter("%p %s").format(entry));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
