package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.test.TestRateLimits;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Test support, which is a bean only in test mode. */
@Singleton
public class EngineTestControl implements TestRateLimits {

    private static final String BY = "a test";

    private final Engine engine;

    EngineTestControl(Engine engine) {
        this.engine = engine;
    }

    @Override
    public void resetAll() {
        engine.administration().undoAll(BY);
        engine.clock().resetCalendar();
        engine.limiter().forgetCallers();
        engine.storage().control().clear().join();
    }

    @Override
    public void disable() {
        engine.policies().all().forEach(policy -> engine.administration().set(policy.name(), "mode", "disabled", BY));
    }

    @Override
    public void enable() {
        engine.policies().all().forEach(policy -> engine.administration().set(policy.name(), "mode", "", BY));
    }

    @Override
    public void limit(String policy, String limits) {
        String property = engine.policies().get(policy).perKey() == null ? "global" : "per-key";
        engine.administration().set(policy, property, LimitText.of(LimitSyntax.parse(limits)), BY);
    }

    @Override
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock only goes forward: " + duration);
        }
        engine.advance(duration);
    }
}
