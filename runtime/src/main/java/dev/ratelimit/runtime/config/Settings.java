package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.caller.address.Proxies;
import dev.ratelimit.runtime.policy.Policy;
import io.smallrye.config.SmallRyeConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The whole configuration, checked. {@link RateLimitConfig} says what each property means.
 *
 * @param policies by name, sorted
 * @param cluster null unless the nodes form one
 * @param remote null unless the buckets are on a server
 */
public record Settings(
        boolean enabled,
        Map<String, Policy> policies,
        Proxies proxies,
        int ipv6Prefix,
        Duration storeTimeout,
        long maxKeys,
        @Nullable Cluster cluster,
        @Nullable Remote remote) {

    public record Remote(String client, String name, int expectedNodes) {}

    /**
     * How to form the cluster.
     *
     * @param members the members or the DNS name, unresolved, since names may not exist yet; each may stand for several nodes
     * @param bindAddress null for the site-local address
     * @param application the application's name
     */
    public record Cluster(
            List<InetSocketAddress> members,

            @Nullable InetAddress bindAddress,
            int port,
            String application,
            String name,
            int owners,
            @Nullable String tlsConfigurationName,
            boolean insecure) {

        public Cluster {
            members = List.copyOf(members);
        }
    }

    public Settings {
        policies = Collections.unmodifiableMap(new TreeMap<>(policies));
    }

    /**
     * Reads the properties of the active profiles.
     *
     * @throws io.quarkus.runtime.configuration.ConfigurationException with every problem, each with its cure
     */
    public static Settings read(SmallRyeConfig config) {
        Problems problems = new Problems();
        Section root = new Section(ConfigEntries.gather(config, problems), List.of(), problems);
        Section store = root.section("store");
        String application = config.getOptionalValue("quarkus.application.name", String.class)
                .orElse("application");
        int ipv6Prefix =
                root.property("ipv6-prefix").value(text -> Values.integer(text.replaceFirst("^/", ""), 1, 128));
        boolean localShares = root.section("cluster").property("local-shares").value(Values::bool);
        Settings settings = new Settings(
                root.property("enabled").value(Values::bool),
                readPolicies(root.section(Schema.POLICIES), ipv6Prefix, localShares),
                new Proxies(
                        root.property("trusted-proxies").list(AddressRange::parse),
                        root.property("forwarded-header").value(Values::headerName)),
                ipv6Prefix,
                store.property("timeout").value(Settings::timeout),
                store.property("max-keys").value(text -> Values.whole(text, 1, Integer.MAX_VALUE)),
                ClusterReader.read(root.section("cluster"), application),
                readRemote(root.section("remote"), root.section("cluster"), application));
        problems.throwIfAny();
        return settings;
    }

    private static Map<String, Policy> readPolicies(Section policies, int ipv6Prefix, boolean localShares) {
        return policies.names().stream()
                .collect(Collectors.toMap(
                        name -> name,
                        name -> PolicyReader.read(name, policies.section(name), ipv6Prefix, localShares)));
    }

    private static @Nullable Remote readRemote(Section remote, Section cluster, String application) {
        Property client = remote.property("client");
        int expectedNodes = remote.property("expected-nodes").value(text -> Values.integer(text, 1, 100_000));
        cluster.names().stream()
                .map(cluster::property)
                .filter(property -> property.isSet() && client.isSet())
                .forEach(
                        property -> property.reject(
                                "With " + client.name()
                                        + " the buckets are on a server, and the nodes form no cluster. Remove one of the two, or set it empty."));
        String name = remote.property("name").optional(Function.identity()).orElse(application);
        return client.optional(named -> new Remote(named, name, expectedNodes)).orElse(null);
    }

    private static Duration timeout(String text) {
        Duration timeout = Durations.parse(text);
        if (timeout.toMillis() == 0) {
            throw new IllegalArgumentException("No store answers in no time. Write at least 1ms.");
        }
        return timeout;
    }
}
