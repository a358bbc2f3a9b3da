package dev.ratelimit.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.cluster.TestCluster;
import dev.ratelimit.runtime.store.local.LocalBoard;
import dev.ratelimit.runtime.store.node.Simulation;
import dev.ratelimit.runtime.time.SteadyClock;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {

    @TempDir
    Path folder;

    private static Settings settings(Map<String, String> properties) {
        SmallRyeConfigBuilder config = new SmallRyeConfigBuilder();
        properties.forEach((name, value) -> config.withDefaultValue("quarkus.rate-limit." + name, value));
        return Settings.read(config.build());
    }

    @Test
    void aStartThatFailsHalfwayFreesThePortAndTheFolder() {
        int port = new TestCluster(1, 1).port(0);
        Settings settings = settings(Map.of(
                "cluster.members",
                "127.0.0.1:" + port,
                "cluster.bind-address",
                "127.0.0.1",
                "cluster.port",
                "" + port,
                "store.directory",
                folder.toString()));
        List<DecisionListener> cannotBeLoaded = new AbstractList<>() {
            @Override
            public DecisionListener get(int index) {
                throw new NoClassDefFoundError("staged");
            }

            @Override
            public int size() {
                return 1;
            }
        };
        Function<SteadyClock, Storage> store = clock -> Stores.clustered(settings, null, clock);

        assertThatThrownBy(() -> Engine.start(
                        settings,
                        new Engine.Application(List.of(), Resolvers.NONE, cannotBeLoaded, change -> {}, 1),
                        store))
                .hasMessage("staged");

        try (Engine second = Engine.start(settings, Engine.Application.PLAIN, store)) {
            assertThat(second.storage().status().nodes()).isOne();
        }
    }

    @Test
    void deadlinesAreKeptWhileOtherTasksBlock() {
        Simulation frozen = new Simulation(1, 1);
        frozen.fail(Simulation.Fault.LOSES_WRITES);
        SteadyClock clock = new SteadyClock();
        Semaphore never = new Semaphore(0);
        try (Storage storage = Stores.inFrontOf(
                frozen, frozen, new LocalBoard(), null, settings(Map.of("store.timeout", "50ms")), clock)) {
            IntStream.range(0, 8).forEach(task -> storage.every(Duration.ofMillis(1), never::acquireUninterruptibly));
            TestCluster.await("the tasks to block", () -> never.getQueueLength() >= 2);

            BucketRef bucket = Rules.of("1/d", "unlimited").bucket(0, clock);
            assertThat(storage.buckets().take(bucket, Op.Take.of(1), clock.nanos(), clock.nanos()))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isInstanceOf(Decision.Granted.class);
        } finally {
            never.release(8);
        }
    }
}
