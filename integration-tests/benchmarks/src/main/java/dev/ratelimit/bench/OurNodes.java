package dev.ratelimit.bench;

import dev.ratelimit.Refusal;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.config.RateLimitConfig;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.engine.Stores;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteStore;
import dev.ratelimit.runtime.time.SteadyClock;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** This limiter, asked as an endpoint asks it, so that each key is digested. */
final class OurNodes implements Nodes {
    private final List<Engine> engines = new ArrayList<>();
    private final LongAdder writes = new LongAdder();

    private boolean fallsBack;

    private OurNodes() {}

    static OurNodes local() {
        OurNodes nodes = new OurNodes();
        nodes.engines.add(localEngine());
        return nodes;
    }

    static Engine localEngine() {
        return engine("auto", Stores::local);
    }

    static OurNodes clustered(int count) throws IOException {
        return clustered(count, "auto");
    }

    /** @param shares the value of {@code cluster.local-shares} */
    static OurNodes clustered(int count, String shares) throws IOException {
        OurNodes nodes = new OurNodes();
        for (ClusterSettings node : Loopback.cluster("ours", count)) {
            nodes.engines.add(engine(shares, (settings, clock) -> {
                ClusterStore store = ClusterStore.start(node, clock);
                return Stores.inFrontOf(
                        new CountingStore(store, nodes.writes),
                        store.topology(),
                        store.board(),
                        store.peers(),
                        settings,
                        clock);
            }));
        }
        return nodes;
    }

    /** A node that never finds the others, and so decides everything as {@code on-store-failure=local} says. */
    static OurNodes oneOfThreeExpected() throws IOException {
        String port = Cluster.freePorts(1).get(0).toString();
        Settings settings = settings(
                "local",
                Map.of(
                        "bind-address",
                        "127.0.0.1",
                        "port",
                        port,
                        "members",
                        "127.0.0.1:" + port,
                        "expected-nodes",
                        "3"));
        OurNodes nodes = new OurNodes();
        nodes.fallsBack = true;
        nodes.engines.add(
                Engine.start(settings, Engine.Application.PLAIN, clock -> Stores.clustered(settings, null, clock)));
        return nodes;
    }

    /** A single node or a cluster. Each node's folder has its number as a name; with null, they have none. */
    static OurNodes saving(int count, @Nullable Path folders) throws IOException {
        OurNodes nodes = new OurNodes();
        List<Integer> ports = Cluster.freePorts(count);
        String members = ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
        for (int node = 0; node < count; node++) {
            Settings settings = settings(
                    "reject",
                    count == 1
                            ? Map.of()
                            : Map.of("bind-address", "127.0.0.1", "port", "" + ports.get(node), "members", members),
                    folders == null ? "" : folders.resolve("" + node).toString());
            nodes.engines.add(Engine.start(
                    settings,
                    Engine.Application.PLAIN,
                    clock -> count == 1 ? Stores.local(settings, clock) : Stores.clustered(settings, null, clock)));
        }
        return nodes;
    }

    /** One node on each connection to a server. */
    static OurNodes remote(List<? extends RemoteServer> servers) {
        OurNodes nodes = new OurNodes();
        for (RemoteServer server : servers) {
            nodes.engines.add(engine("auto", (settings, clock) -> {
                RemoteStore store = RemoteStore.start(server, 1, settings.maxKeys(), settings.timeouts(), clock);
                return Stores.inFrontOf(
                        new CountingStore(store, nodes.writes), store, store.board(), null, settings, clock);
            }));
        }
        return nodes;
    }

    @Override
    public List<Decider> deciders(Work work) {
        return engines.stream().map(engine -> decider(engine, work.policy())).toList();
    }

    /** Copies included. */
    long keys() {
        return engines.stream()
                .mapToLong(engine -> engine.storage().status().keys())
                .sum();
    }

    @Override
    public long writes() {
        return writes.sum();
    }

    @Override
    public void checkHealthy() {
        for (Engine engine : engines) {
            Sample.check(engine.storage().status().nodes() == engines.size(), "our nodes do not all see each other");
            Sample.check(
                    engine.storage().status().failures() == 0
                            && engine.storage().status().failing() == fallsBack,
                    fallsBack ? "our store has not failed" : "our store has failed");
        }
    }

    @Override
    public void close() {
        engines.forEach(Engine::close);
    }

    private static Decider decider(Engine engine, String name) {
        return caller -> {
            Policy policy = engine.policies().get(name);
            CallerHints hints = new CallerHints(policy.keySources(false), null, List.of(caller), null, null);
            return engine.limiter()
                    .acquire(List.of(LimitRequest.of(policy, hints)), Origin.NOWHERE)
                    .thenApply(OurNodes::admitted);
        };
    }

    private static boolean admitted(LimitResult result) {
        if (result instanceof LimitResult.Refused refused) {
            Sample.check(
                    refused.reason() == Refusal.Reason.EXHAUSTED,
                    "a call was refused by something other than its limit");
            return false;
        }
        return true;
    }

    private static Engine engine(String shares, BiFunction<Settings, SteadyClock, Storage> storage) {
        Settings settings = settings("reject", Map.of("local-shares", shares));
        return Engine.start(settings, Engine.Application.PLAIN, clock -> storage.apply(settings, clock));
    }

    private static Settings settings(String onStoreFailure, Map<String, String> cluster) {
        return settings(onStoreFailure, cluster, "");
    }

    /** On cores that the load saturates, a stall must show as latency, and not as calls decided without the store. */
    private static Settings settings(String onStoreFailure, Map<String, String> cluster, String directory) {
        Map<String, String> properties = new HashMap<>();
        properties.put("quarkus.rate-limit.store.directory", directory);
        properties.put("quarkus.rate-limit.store.timeout", "10s");
        properties.put("quarkus.rate-limit.store.max-keys", String.valueOf(Loopback.MAX_KEYS));
        cluster.forEach((name, value) -> properties.put("quarkus.rate-limit.cluster." + name, value));
        for (Work work : Work.values()) {
            String policy = "quarkus.rate-limit.policies." + work.policy();
            properties.put(policy + ".on-store-failure", onStoreFailure);
            properties.put(policy + ".fair", String.valueOf(work == Work.FAIR));
            if (work.perKey != null) {
                properties.put(policy + ".key", "header:X-API-Key");
                properties.put(policy + ".per-key", work.perKey.toString());
            }
            if (work.global != null) {
                properties.put(policy + ".global", work.global.toString());
            }
        }
        return Settings.read(new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(properties, "benchmarks", 100))
                .withMapping(RateLimitConfig.class)
                .build());
    }
}
