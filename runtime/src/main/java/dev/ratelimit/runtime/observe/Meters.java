package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Watcher;
import dev.ratelimit.runtime.limiter.Limiter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** The Micrometer meters. All exist from the start, and their tags come from the configuration alone. */
@Singleton
public class Meters implements Watcher {
    private static final Duration[] WAITS = millis(10, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000);
    private static final Duration[] ROUND_TRIPS = millis(1, 2, 5, 10, 25, 50, 100, 250, 500, 1000);

    private final Map<String, Timer> waits = new ConcurrentHashMap<>();

    void register(@Observes StartupEvent started, MeterRegistry registry, Engine engine, Tally tally) {
        for (Guard guard : engine.guards().all()) {
            if (guard.active()) {
                register(registry, guard, engine.limiter(), tally);
            }
        }
        register(registry, engine.storage());
    }

    @Override
    public void admitted(Guard guard, long waitedNanos) {
        Timer timer = waitedNanos > 0 ? waits.get(guard.name()) : null;
        if (timer != null) {
            timer.record(waitedNanos, TimeUnit.NANOSECONDS);
        }
    }

    private void register(MeterRegistry registry, Guard guard, Limiter limiter, Tally tally) {
        String policy = guard.name();
        Tags tags = Tags.of("policy", policy, "mode", guard.isShadow() ? "shadow" : "enforce");
        for (Ending ending : Ending.values()) {
            FunctionCounter.builder("ratelimit.decisions", tally, counts -> (double) counts.count(policy, ending))
                    .description("Calls decided on this node")
                    .tags(tags.and("outcome", ending.outcome, "bucket", ending.bucket))
                    .register(registry);
        }
        Gauge.builder("ratelimit.queue.depth", limiter, each -> each.waiting(policy))
                .description("Calls that wait in a queue on this node")
                .tags(tags)
                .register(registry);
        waits.put(
                policy,
                Timer.builder("ratelimit.queue.wait")
                        .description("How long delayed calls waited")
                        .tags(tags)
                        .serviceLevelObjectives(WAITS)
                        .register(registry));
    }

    private static void register(MeterRegistry registry, Storage storage) {
        Timer latency = Timer.builder("ratelimit.store.latency")
                .description("Round trips of writes to a shared store")
                .serviceLevelObjectives(ROUND_TRIPS)
                .register(registry);
        storage.timeWrites(nanos -> latency.record(nanos, TimeUnit.NANOSECONDS));
        counter(registry, storage, "store.failures", "Writes that failed or timed out", Storage::failures);
        counter(registry, storage, "store.evictions", "Per-key buckets evicted for want of room", Storage::evictions);
        gauge(registry, storage, "store.failing", "1 while on-store-failure applies", each -> each.isFailing() ? 1 : 0);
        gauge(registry, storage, "store.keys", "Per-key buckets held", Storage::keys);
        gauge(registry, storage, "cluster.nodes", "Nodes that share the buckets", Storage::nodes);
    }

    private static void counter(
            MeterRegistry registry, Storage storage, String name, String meaning, ToDoubleFunction<Storage> count) {
        FunctionCounter.builder("ratelimit." + name, storage, count)
                .description(meaning)
                .register(registry);
    }

    private static void gauge(
            MeterRegistry registry, Storage storage, String name, String meaning, ToDoubleFunction<Storage> value) {
        Gauge.builder("ratelimit." + name, storage, value).description(meaning).register(registry);
    }

    private static Duration[] millis(long... bounds) {
        return LongStream.of(bounds).mapToObj(Duration::ofMillis).toArray(Duration[]::new);
    }
}
