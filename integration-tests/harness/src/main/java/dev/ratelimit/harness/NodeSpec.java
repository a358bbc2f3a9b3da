package dev.ratelimit.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What is particular to a node: its JDK, its JVM flags (system properties among them) and its environment. */
public record NodeSpec(Path javaHome, List<String> flags, Map<String, String> environment) {
    private static final String REMOTE = "quarkus.rate-limit.remote.";

    private static final String MEMBERS = "quarkus.rate-limit.cluster.members";

    private static final String DIRECTORY = "quarkus.rate-limit.store.directory";
    private static final String DURABLE = "quarkus.rate-limit.store.durable";

    /** The running JDK, set up to start fast and to share a few cores with other nodes. */
    public static NodeSpec standard() {
        return new NodeSpec(
                Path.of(System.getProperty("java.home")),
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:MetaspaceSize=256m", "-Xmx512m"),
                Map.of());
    }

    /** A busy machine can stall a node past the default timeout, and a store that has timed out is not exact. */
    public NodeSpec withPatientStore() {
        return withProperty("quarkus.rate-limit.store.timeout", "20s");
    }

    /** Keeps the buckets on these Hot Rod servers, instead of in a cluster of the nodes. */
    public NodeSpec withServer(String hosts) {
        return withProperty(REMOTE + "client", "default").withProperty("quarkus.infinispan-client.hosts", hosts);
    }

    public NodeSpec withRedis(RedisProcess redis) {
        return withProperty(REMOTE + "redis", "default").withProperty("quarkus.redis.hosts", redis.url());
    }

    public NodeSpec withPostgres(PostgresProcess postgres) {
        return withProperty(REMOTE + "datasource", "default")
                .withProperty("quarkus.datasource.jdbc.url", postgres.url())
                .withProperty("quarkus.datasource.username", PostgresProcess.USER)
                .withProperty("quarkus.datasource.password", PostgresProcess.PASSWORD);
    }

    /** Keeps the buckets on this node, which joins no cluster. */
    public NodeSpec alone() {
        return withProperty(MEMBERS, "");
    }

    /** Saves nothing, so that the node starts empty each time. Release {@code ea2a385} does not know this setting. */
    public NodeSpec withoutFolder() {
        return withProperty(DURABLE, "false");
    }

    /** Names the folder that the node would pick by default, unless the spec already says where its buckets last. */
    NodeSpec withDefaultFolderNamed() {
        boolean decided = flags.stream()
                .anyMatch(flag -> Stream.of(REMOTE, DIRECTORY, DURABLE).anyMatch(flag::contains));
        return decided ? this : withProperty(DIRECTORY, "rate-limit-data/0");
    }

    boolean namesItsStore() {
        return flags.stream().anyMatch(flag -> flag.contains(REMOTE) || flag.contains(MEMBERS));
    }

    public NodeSpec withJavaHome(Path home) {
        return new NodeSpec(home, flags, environment);
    }

    public NodeSpec withFlag(String flag) {
        return new NodeSpec(
                javaHome, Stream.concat(flags.stream(), Stream.of(flag)).toList(), environment);
    }

    public NodeSpec withProperty(String name, String value) {
        return withFlag("-D" + name + "=" + value);
    }

    public NodeSpec withVariable(String name, String value) {
        Map<String, String> more = new HashMap<>(environment);
        more.put(name, value);
        return new NodeSpec(javaHome, flags, Map.copyOf(more));
    }
}
