package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.StartedLockout;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.limiter.fair.Tier;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.node.LocalShares;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The Micrometer meters. A policy's exist from the moment that it has their mode, and no tag comes from a call. */
@Singleton
public class Meters implements DecisionListener {
    private static final Duration[] WAITS = millis(10, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000);
    private static final Duration[] ROUND_TRIPS = millis(1, 2, 5, 10, 25, 50, 100, 250, 500, 1000);

    private final Map<Tags, Timer> waits = new ConcurrentHashMap<>();
    private final Map<Tags, Counter> lockouts = new ConcurrentHashMap<>();
    private final Map<Tags, Counter> overages = new ConcurrentHashMap<>();
    private final Map<Tags, Counter> missingKeys = new ConcurrentHashMap<>();

    void register(@Observes StartupEvent started, MeterRegistry registry, Engine engine, DecisionCounts counts) {
        engine.policies().watch(policy -> {
            if (policy.isActive() && !waits.containsKey(tags(policy))) {
                register(registry, policy, engine, counts);
            }
        });
        register(registry, engine.storage());
    }

    @Override
    public void admitted(Ticket ticket) {
        long overage = ticket.overage();
        Counter overages = overage > 0 ? this.overages.get(tags(ticket.policy())) : null;
        if (overages != null) {
            overages.increment((double) overage);
        }
        long waitedNanos = ticket.waitedNanos();
        Timer timer = waitedNanos > 0 ? waits.get(tags(ticket.policy())) : null;
        if (timer != null) {
            timer.record(waitedNanos, TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void lockedOut(StartedLockout lockout) {
        count(lockouts.get(tags(lockout.source())));
    }

    @Override
    public void keyIsMissing(Ticket ticket) {
        count(missingKeys.get(tags(ticket.policy())));
    }

    private static void count(@Nullable Counter counter) {
        if (counter != null) {
            counter.increment();
        }
    }

    private static Tags tags(Policy policy) {
        return Tags.of("policy", policy.name(), "mode", policy.isShadow() ? "shadow" : "enforce");
    }

    private void register(MeterRegistry registry, Policy policy, Engine engine, DecisionCounts counts) {
        String name = policy.name();
        Tags tags = tags(policy);
        for (Outcome outcome : Outcome.values()) {
            FunctionCounter.builder("ratelimit.decisions", counts, each -> (double) each.count(policy, outcome))
                    .description("Calls decided on this node")
                    .tags(tags.and("outcome", outcome.result, "bucket", outcome.bucket))
                    .register(registry);
        }
        Gauge.builder(
                        "ratelimit.queue.depth",
                        engine,
                        each -> tags(each.policies().get(name)).equals(tags)
                                ? each.limiter().waiting(name)
                                : 0)
                .description("Calls that wait in a queue on this node")
                .tags(tags)
                .register(registry);
        if (policy.fair()) {
            for (Tier tier : Tier.values()) {
                FunctionCounter.builder("ratelimit.fair.refusals", engine, each -> (double)
                                each.limiter().fair().of(policy.globalKey()).refused(tier))
                        .description("Calls that the global bucket refused on this node, by their tier of fair use")
                        .tags(
                                "policy",
                                name,
                                "tier",
                                tier.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .register(registry);
            }
        }
        missingKeys.put(
                tags,
                Counter.builder("ratelimit.missing.keys")
                        .description("Calls that lacked a value of the key")
                        .tags(tags)
                        .register(registry));
        if (policy.hasQuota() || policy.plans().asksBean()) {
            overages.put(
                    tags,
                    Counter.builder("ratelimit.quota.overage")
                            .description("Tokens that this node has admitted beyond quotas")
                            .tags(tags)
                            .register(registry));
            FunctionCounter.builder("ratelimit.quota.granted", engine, each ->
                            (double) each.grants().tokens(name))
                    .description("Tokens that this node has added to quotas")
                    .tags("policy", name)
                    .register(registry);
        }
        if (policy.hasLockout()) {
            lockouts.put(
                    tags,
                    Counter.builder("ratelimit.lockouts")
                            .description("Lockouts that this node has started")
                            .tags(tags)
                            .register(registry));
        }
        waits.put(
                tags,
                Timer.builder("ratelimit.queue.wait")
                        .description("How long delayed calls waited")
                        .tags(tags)
                        .serviceLevelObjectives(WAITS)
                        .register(registry));
    }

    private static void register(MeterRegistry registry, Storage storage) {
        Timer latency = Timer.builder("ratelimit.store.latency")
                .description("Round trips of writes to a cluster or a server")
                .serviceLevelObjectives(ROUND_TRIPS)
                .register(registry);
        storage.timeWrites(nanos -> latency.record(nanos, TimeUnit.NANOSECONDS));
        counter(registry, storage, "store.failures", "Writes that failed or timed out", StoreStatus::failures);
        counter(
                registry,
                storage,
                "store.evictions",
                "Per-key buckets evicted for want of room",
                StoreStatus::evictions);
        FunctionCounter.builder("ratelimit.quota.overflows", storage, each -> (double) each.callsWithoutRoom())
                .description("Calls on a quota for whose count store.max-keys had no room")
                .register(registry);
        gauge(registry, storage, "store.failing", "1 while on-store-failure applies", each -> each.failing() ? 1 : 0);
        gauge(registry, storage, "store.keys", "Per-key buckets held", StoreStatus::keys);
        gauge(registry, storage, "cluster.nodes", "Nodes that share the buckets", StoreStatus::nodes);
        LocalShares shares = storage.localShares();
        if (shares != null) {
            FunctionCounter.builder("ratelimit.shares.admitted", shares, each -> (double) each.admitted())
                    .description("Calls that a local share admitted, with no message")
                    .register(registry);
            FunctionCounter.builder("ratelimit.shares.recalls", shares, each -> (double) each.recalls())
                    .description("Times that this node took a bucket's local shares back")
                    .register(registry);
        }
    }

    private static void counter(
            MeterRegistry registry, Storage storage, String name, String meaning, ToDoubleFunction<StoreStatus> count) {
        FunctionCounter.builder("ratelimit." + name, storage, each -> count.applyAsDouble(each.status()))
                .description(meaning)
                .register(registry);
    }

    private static void gauge(
            MeterRegistry registry, Storage storage, String name, String meaning, ToDoubleFunction<StoreStatus> value) {
        Gauge.builder("ratelimit." + name, storage, each -> value.applyAsDouble(each.status()))
                .description(meaning)
                .register(registry);
    }

    private static Duration[] millis(long... bounds) {
        return LongStream.of(bounds).mapToObj(Duration::ofMillis).toArray(Duration[]::new);
    }
}
