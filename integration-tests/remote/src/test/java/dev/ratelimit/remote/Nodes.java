package dev.ratelimit.remote;

import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.entry.api.RateLimiterImpl;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.time.SteadyClock;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;

/** Whole limiters in this JVM, as an application has them but for CDI. */
final class Nodes implements AutoCloseable {
    private static final String POLICIES = """
            fifty.per-key=50/d
            both.per-key=1/h
            both.global=10/h
            metered.per-key=100/d
            planned.per-key=2/h
            planned.plans.gold=100/h
            queue.per-key=1/h queue 5
            slow.per-key=1/m burst 100
            long.per-key=3/100d
            slots.per-key=2 concurrent
            monthly.per-key=7 per calendar month
            monthly.time-zone=Pacific/Kiritimati
            monthly.plans.gold=100/h
            billed.per-key=1000000 per calendar month
            sold.per-key=100 per calendar month overage 5
            sold.notify-at=50%, 80%, 100%
            daily.per-key=1000 per calendar day
            upstream.per-key=10/s queue 50
            turns.per-key=1 concurrent queue 10
            login.per-key=3/h
            login.count=failures
            login.lockout=1d
            hot.global=100000/s
            vast.global=1000/m burst 1000000000
            """;

    /** Of all nodes. */
    final List<QuotaThreshold> thresholds = new CopyOnWriteArrayList<>();

    private final Engine.Application application = new Engine.Application(
            List.of(),
            Resolvers.NONE,
            List.of(new DecisionListener() {
                @Override
                public void reached(QuotaThreshold threshold) {
                    thresholds.add(threshold);
                }
            }),
            change -> {},
            200);
    private final List<Engine> engines = new CopyOnWriteArrayList<>();

    /** Adds a node with these properties, which are under {@code quarkus.rate-limit}. */
    Engine add(Map<String, String> own, BiFunction<Settings, SteadyClock, Storage> storage) {
        Map<String, String> properties = new HashMap<>(Map.of("quarkus.rate-limit.store.timeout", "20s"));
        POLICIES.lines()
                .map(line -> line.split("=", 2))
                .forEach(pair -> properties.put("quarkus.rate-limit.policies." + pair[0], pair[1]));
        own.forEach((name, value) -> properties.put("quarkus.rate-limit." + name, value));
        Settings settings = Settings.read(new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(properties, "test", 100))
                .build());
        Engine engine = Engine.start(settings, application, clock -> storage.apply(settings, clock));
        engines.add(engine);
        return engine;
    }

    void stop(Engine engine) {
        engines.remove(engine);
        engine.close();
    }

    /** An operator at the node whose turn it is. */
    RateLimitAdmin admin(int turn) {
        return engines.get(turn % engines.size()).administration().operator(() -> "operator " + turn);
    }

    List<Engine> all() {
        return engines;
    }

    /** The limiter of the node whose turn it is. */
    RateLimiter at(int turn) {
        return new RateLimiterImpl(engines.get(turn % engines.size()));
    }

    /** Moves every clock to the same later time. */
    void advance(Duration duration) {
        long later = engines.get(0).clock().nanos() + duration.toNanos();
        engines.forEach(engine -> engine.advance(
                Duration.ofNanos(Math.max(0, later - engine.clock().nanos()))));
    }

    @Override
    public void close() {
        engines.forEach(Engine::close);
    }
}
