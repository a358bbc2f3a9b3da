package dev.ratelimit.bench.app;

import dev.ratelimit.runtime.engine.Engine;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Turns on all that administration adds to a request. Setting {@code admin.role} would need an authentication extension,
 * which would slow the baseline of every other row.
 */
@Singleton
class AdminSwitch {
    void start(
            @Observes StartupEvent started,
            Engine engine,
            @ConfigProperty(name = "bench.admin", defaultValue = "false") boolean on) {
        if (on) {
            engine.administration().countCalls();
        }
    }
}
