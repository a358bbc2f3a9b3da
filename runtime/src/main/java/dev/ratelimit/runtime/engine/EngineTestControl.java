package dev.ratelimit.runtime.engine;

import dev.ratelimit.test.TestRateLimits;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Test support, which is a bean only in test mode. */
@Singleton
public class EngineTestControl implements TestRateLimits {

    private final Engine engine;

    EngineTestControl(Engine engine) {
        this.engine = engine;
    }

    @Override
    public void resetAll() {
        engine.administration().undoAll("a test");
        engine.limiter().forgetCallers();
        engine.storage().control().clear().join();
    }

    @Override
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock only goes forward: " + duration);
        }
        engine.advance(duration);
    }
}
