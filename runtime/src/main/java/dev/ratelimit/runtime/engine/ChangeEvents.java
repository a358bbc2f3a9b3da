package dev.ratelimit.runtime.engine;

import dev.ratelimit.RateLimitChange;
import jakarta.enterprise.event.Event;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Fires each change as a CDI event. The change has been made, so an observer that fails is only logged. */
record ChangeEvents(Event<RateLimitChange> event) implements Consumer<RateLimitChange> {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.admin");

    @Override
    public void accept(RateLimitChange change) {
        try {
            AsyncEvents.fire(event, change);
            event.fire(change);
        } catch (RuntimeException e) {
            LOG.error("An observer of rate limit changes has failed", e);
        }
    }
}
