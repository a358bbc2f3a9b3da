package dev.ratelimit.runtime.store.file;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Stores;
import dev.ratelimit.runtime.entry.api.RateLimiterImpl;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.cluster.TestCluster;
import dev.ratelimit.runtime.time.SteadyClock;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A whole limiter with a folder, as an application has it but for CDI. */
record SavingNode(Engine engine) implements AutoCloseable {
    private static final String PROPERTIES = """
            policies.daily.per-key=5/d
            policies.total.global=5/d
            policies.monthly.per-key=5 per calendar month
            policies.login.per-key=2/m
            policies.login.lockout=3h
            policies.exports.per-key=5/d, 1 concurrent
            store.timeout=20s
            store.max-keys=500000
            """;

    static SavingNode start(Path folder, String... more) {
        return start(folder, clock -> {}, more);
    }

    /** @param more properties under the prefix, as {@code name=value} */
    static SavingNode start(Path folder, Consumer<SteadyClock> setClock, String... more) {
        Map<String, String> properties = new HashMap<>(Map.of("quarkus.rate-limit.store.directory", folder.toString()));
        Stream.concat(PROPERTIES.lines(), Stream.of(more))
                .map(line -> line.split("=", 2))
                .forEach(pair -> properties.put("quarkus.rate-limit." + pair[0], pair[1]));
        Settings settings = Settings.read(new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(properties, "test", 100))
                .build());
        return new SavingNode(Engine.start(settings, Engine.Application.PLAIN, clock -> {
            setClock.accept(clock);
            return settings.cluster() == null ? Stores.local(settings, clock) : Stores.clustered(settings, null, clock);
        }));
    }

    /** A node whose wall clock is that far ahead. */
    static SavingNode startLater(Path folder, Duration later) {
        return start(folder, clock -> clock.advance(later.toNanos()));
    }

    RateLimiter.Call call(String policy, String caller) {
        return new RateLimiterImpl(engine).policy(policy).key(caller);
    }

    void use(String policy, String caller, int tokens) {
        call(policy, caller).cost(tokens).acquireAndAwait();
    }

    long left(String policy, String caller) {
        return call(policy, caller).peekAndAwait().available();
    }

    /** The tokens that the store has counted, even while that number is withheld. */
    long stored(String policy, String caller) {
        Policy found = engine.policies().get(policy);
        BucketKey key = engine.callers()
                .withoutPlan(
                        found, CallerHints.of(found.keySources(false), null).withKey(policy, caller))
                .bucket();
        BucketRef bucket = found.bucket(key, found.perKeyLimits(), engine.clock());
        return BucketUsage.after(
                        bucket.limits(),
                        () -> ((Buckets) engine.storage().control()).apply(bucket, new Op.Read(), InProgress.NONE))
                .join()
                .used();
    }

    /** A count is withheld for as long as it is unknown. */
    void awaitLeft(String policy, String caller, long tokens) {
        TestCluster.await(tokens + " tokens for " + caller, () -> {
            try {
                return left(policy, caller) == tokens;
            } catch (StoreUnavailableException withheld) {
                return false;
            }
        });
    }

    void lockOut(String caller) {
        use("login", caller, 2);
        assertThatThrownBy(() -> use("login", caller, 1)).isInstanceOf(RateLimitExceededException.class);
        TestCluster.await("the lockout", () -> !lockout(caller).isZero());
    }

    Duration lockout(String caller) {
        return admin().byKey("login", caller).lockout().orElse(Duration.ZERO);
    }

    RateLimitAdmin admin() {
        return engine.administration().operator(() -> "olga");
    }

    @Override
    public void close() {
        engine.close();
    }

    /** Takes a folder. Each line of input is a caller who uses one token, and the JVM ends with its input. */
    public static void main(String[] arguments) {
        SavingNode node = start(Path.of(arguments[0]));
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(caller -> node.use("daily", caller, 1));
        Runtime.getRuntime().halt(0);
    }
}
