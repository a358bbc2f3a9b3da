package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.engine.Engine;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The methods that the pages call, each on a worker thread. */
@Singleton
public class RateLimitJsonRpc {

    /** A value, or what is wrong with the input. */
    public record Reply(@Nullable Object value, @Nullable String problem) {}

    private final Engine engine;

    RateLimitJsonRpc(Engine engine) {
        this.engine = engine;
    }

    public List<PolicyView> policies() {
        return engine.policies().all().stream().map(PolicyView::of).toList();
    }

    public Reply size(Sizing.Form form) {
        return reply(() -> Sizing.of(form));
    }

    public Reply simulate(Scenario.Form form) {
        return reply(() -> Simulator.play(Scenario.of(form)));
    }

    private static Reply reply(Supplier<Object> answer) {
        try {
            return new Reply(answer.get(), null);
        } catch (IllegalArgumentException e) {
            return new Reply(null, e.getMessage());
        }
    }
}
