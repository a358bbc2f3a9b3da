package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.ShareMode;
import dev.ratelimit.runtime.store.Timeouts;
import io.smallrye.config.SmallRyeConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole configuration, checked. {@link RateLimitConfig} says what each property means.
 *
 * @param policies by name, sorted
 * @param storeTimeout the longest wait for a bean that names the caller
 * @param timeouts the longest waits for a cluster or a server
 * @param directory null unless {@code store.directory} is set
 * @param defaultFolders where the node picks a folder for itself; null unless {@link #withDefaultFolders} has set it
 * @param durable false if the application accepts that counts can be lost
 * @param cluster null unless the nodes form one
 * @param remote null unless the buckets are on a server
 * @param adminRole null unless the routes of administration exist
 */
public record Settings(
        boolean enabled,
        Map<String, Policy> policies,
        Proxies proxies,
        int ipv6Prefix,
        Duration storeTimeout,
        Timeouts timeouts,
        long maxKeys,
        @Nullable Path directory,
        @Nullable Path defaultFolders,
        boolean durable,
        @Nullable Cluster cluster,
        @Nullable Remote remote,
        @Nullable String adminRole) {

    private static final Duration USUAL_TIMEOUT = Duration.ofMillis(500);

    /** Falling back is not exact, so a cluster that is only slow, as at a cold start, gets this long. */
    private static final Duration USUAL_CLUSTER_WAIT = Duration.ofSeconds(3);

    /** Outlasts a pause of three seconds. */
    private static final Duration USUAL_EXACT_WAIT = Duration.ofMillis(3500);

    /** Time for a few pings and their answers. */
    private static final Duration SHORTEST_SILENCE = Duration.ofMillis(60);

    /** @param maxKeys the per-key buckets on the server, whose memory has nothing to do with this node's heap */
    public record Remote(RemoteKind kind, String client, String name, int expectedNodes, long maxKeys) {
        /** The property and its value, for messages. */
        public String setting() {
            return Schema.PREFIX + ".remote." + kind.property() + "=" + client;
        }
    }

    /**
     * How to form the cluster.
     *
     * @param members the members or the DNS name, unresolved, since names may not exist yet; each may stand for several nodes
     * @param bindAddress null for the site-local address
     * @param application the application's name
     * @param expectedNodes 0 if it is not set, so that the node counts the members
     */
    public record Cluster(
            List<InetSocketAddress> members,

            @Nullable InetAddress bindAddress,
            int port,
            String application,
            String name,
            int owners,
            @Nullable String tlsConfigurationName,
            boolean insecure,
            int expectedNodes) {}

    /**
     * Reads the properties of the active profiles.
     *
     * @throws io.quarkus.runtime.configuration.ConfigurationException with every problem, and how to fix each
     */
    public static Settings read(SmallRyeConfig config) {
        Problems problems = new Problems();
        Section root = new Section(ConfigEntries.gather(config, problems), List.of(), problems);
        Section store = root.section("store");
        Section cluster = root.section("cluster");
        Section remote = root.section("remote");
        String application = config.getOptionalValue("quarkus.application.name", String.class)
                .orElse("application");
        int ipv6Prefix =
                root.property("ipv6-prefix").value(text -> Values.integer(text.replaceFirst("^/", ""), 1, 128));
        ShareMode localShares = cluster.property("local-shares").value(Values::shareMode);
        Optional<Duration> timeout = store.property("timeout").optional(Settings::timeout);
        boolean durable = store.property("durable").value(Values::bool);
        RemoteKind kind = remoteKind(remote);
        Property client = remote.property(kind.property());
        Optional<Long> maxKeys = store.property("max-keys").optional(text -> Values.whole(text, 1, Integer.MAX_VALUE));
        Settings settings = new Settings(
                root.property("enabled").value(Values::bool),
                readPolicies(root.section(Schema.POLICIES), ipv6Prefix, localShares),
                ProxyReader.read(root, config),
                ipv6Prefix,
                timeout.orElse(USUAL_TIMEOUT),
                timeout.map(Timeouts::both)
                        .orElse(new Timeouts(client.isSet() ? USUAL_TIMEOUT : USUAL_CLUSTER_WAIT, USUAL_EXACT_WAIT)),
                maxKeys.orElse(KeyRoom.defaultFor(Runtime.getRuntime().maxMemory())),
                readDirectory(store, durable, client),
                null,
                durable,
                ClusterReader.read(cluster, application),
                readRemote(kind, remote, cluster, application, maxKeys.orElse(KeyRoom.LARGEST_DEFAULT)),
                root.section("admin").property("role").optional(Settings::role).orElse(null));
        problems.throwIfAny();
        return settings;
    }

    public Settings withDefaultFolders(Path parent) {
        return new Settings(
                enabled,
                policies,
                proxies,
                ipv6Prefix,
                storeTimeout,
                timeouts,
                maxKeys,
                directory,
                parent,
                durable,
                cluster,
                remote,
                adminRole);
    }

    /** For how long a node of the cluster may say nothing before calls stop waiting for it. */
    public Duration longestSilence() {
        return Collections.max(List.of(storeTimeout.multipliedBy(3).dividedBy(10), SHORTEST_SILENCE));
    }

    private static Map<String, Policy> readPolicies(Section policies, int ipv6Prefix, ShareMode localShares) {
        Map<String, Policy> byName = new TreeMap<>();
        for (String name : policies.names()) {
            byName.put(name, new PolicyReader(name, policies.section(name)).read(ipv6Prefix, localShares));
        }
        return Collections.unmodifiableMap(byName);
    }

    /** Any kind, if none is set. */
    private static RemoteKind remoteKind(Section remote) {
        List<RemoteKind> set = Stream.of(RemoteKind.values())
                .filter(kind -> remote.property(kind.property()).isSet())
                .toList();
        if (set.size() > 1) {
            remote.property(set.get(1).property())
                    .reject("The buckets can be on only one server, and "
                            + remote.property(set.get(0).property()).name()
                            + " is set too. Remove one of the two, or set it empty.");
        }
        return set.isEmpty() ? RemoteKind.INFINISPAN : set.get(0);
    }

    private static @Nullable Remote readRemote(
            RemoteKind kind, Section remote, Section cluster, String application, long maxKeys) {
        Property client = remote.property(kind.property());
        int expectedNodes = remote.property("expected-nodes").value(text -> Values.integer(text, 1, 100_000));
        cluster.names().stream()
                .map(cluster::property)
                .filter(property -> property.isSet() && client.isSet())
                .forEach(
                        property -> property.reject(
                                "With " + client.name()
                                        + " the buckets are on a server, and the nodes form no cluster. Remove one of the two, or set it empty."));
        String name = remote.property("name").optional(Function.identity()).orElse(application);
        return client.optional(named -> new Remote(kind, named, name, expectedNodes, maxKeys))
                .orElse(null);
    }

    private static @Nullable Path readDirectory(Section store, boolean durable, Property client) {
        Property directory = store.property("directory");
        if (directory.isSet() && !durable) {
            store.property("durable")
                    .reject("It has no effect, because counts are saved in " + directory.name()
                            + ". Remove one of the two, or set it empty.");
        }
        if (directory.isSet() && client.isSet()) {
            directory.reject(
                    "With " + client.name()
                            + " the buckets are on a server, where they survive a restart of every node. Remove one of the two, or set it empty.");
        }
        return directory.optional(Settings::folder).orElse(null);
    }

    private static Path folder(String text) {
        if (text.startsWith("~")) {
            throw new IllegalArgumentException("Only a shell knows ~. Write ${user.home} instead.");
        }
        if (text.matches("[a-zA-Z]{2,}:/.*")) {
            throw new IllegalArgumentException("Write a path such as /var/lib/rate-limit, not a URL.");
        }
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(e.getReason() + ". Write a path such as /var/lib/rate-limit.", e);
        }
    }

    private static String role(String text) {
        if (text.contains(",") || text.contains("*")) {
            throw new IllegalArgumentException("Name one role, such as operator.");
        }
        return text;
    }

    private static Duration timeout(String text) {
        Duration timeout = Durations.parse(text);
        if (timeout.toMillis() == 0) {
            throw new IllegalArgumentException("No store answers in no time. Write at least 1ms.");
        }
        return timeout;
    }
}
