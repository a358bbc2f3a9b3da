package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.caller.address.Proxies;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.common.net.Inet;
import io.smallrye.config.SmallRyeConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The whole checked configuration.
 *
 * @param cluster null if the node is alone
 */
public record Settings(
        boolean enabled,
        Map<String, PolicySpec> policies,
        Proxies proxies,
        int ipv6Prefix,
        Duration storeTimeout,
        long maxKeys,
        @Nullable Cluster cluster) {

    private static final int MAX_PORT = 65_535;
    private static final Pattern HOST_AND_PORT = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+))(?::([0-9]+))?");

    /**
     * How to form the cluster.
     *
     * @param members not resolved, since names may not exist yet; each may stand for several nodes
     * @param bindAddress null for the site-local one
     */
    public record Cluster(
            List<InetSocketAddress> members,
            @Nullable InetAddress bindAddress,
            int port,
            String application,
            String name,
            int owners,
            @Nullable String tlsConfigurationName,
            boolean insecure) {}

    /** @throws ConfigurationException listing every problem, each with its property, value and cure */
    public static Settings read(SmallRyeConfig source) {
        RateLimitConfig config = source.getConfigMapping(RateLimitConfig.class);
        Section root = new Section(PolicyNames.PREFIX, new ArrayList<>(KnownProperties.problemsIn(source)));
        Map<String, PolicySpec> policies = new TreeMap<>();
        new TreeMap<>(config.policies())
                .forEach((name, policy) ->
                        policies.put(name, new PolicyReader(name, policy, root.sub("policies." + name)).read()));
        String application = source.getOptionalValue("quarkus.application.name", String.class)
                .orElse("application");
        Settings settings = new Settings(
                root.read("enabled", config.enabled(), Values::flag, true),
                policies,
                new Proxies(
                        root.each("trusted-proxies", config.trustedProxies(), AddressRange::parse),
                        root.read("forwarded-header", config.forwardedHeader(), Values::token, "")),
                root.number("ipv6-prefix", config.ipv6Prefix().replace("/", ""), 1, 128),
                root.read("store.timeout", config.store().timeout(), Settings::timeout, Duration.ZERO),
                root.number("store.max-keys", config.store().maxKeys(), 1, Integer.MAX_VALUE),
                cluster(config.cluster(), root.sub("cluster"), application));
        if (!root.problems().isEmpty()) {
            throw new ConfigurationException(
                    "The rate limit configuration has mistakes:\n- " + String.join("\n- ", root.problems()));
        }
        return settings;
    }

    private static Duration timeout(String text) {
        Duration timeout = Durations.parse(text);
        if (timeout.toMillis() < 1) {
            throw new IllegalArgumentException("write at least 1ms");
        }
        return timeout;
    }

    private static @Nullable Cluster cluster(
            RateLimitConfig.ClusterConfig config, Section section, String application) {
        int port = section.number("port", config.port(), 1, MAX_PORT);
        if (config.members().isPresent() && config.dns().isPresent()) {
            section.problem("dns", config.dns().get(), "cluster.members is set too. Keep one");
        }
        List<InetSocketAddress> members = config.dns().isPresent()
                ? section.each("dns", config.dns().map(List::of), text -> member(text, port))
                : section.each("members", config.members(), text -> member(text, port));
        List<InetAddress> bind =
                section.each("bind-address", config.bindAddress().map(List::of), Settings::bindAddress);
        Cluster cluster = new Cluster(
                members,
                bind.isEmpty() ? null : bind.get(0),
                port,
                application,
                config.name().map(String::strip).orElse(application),
                section.number("owners", config.owners(), 1, 16),
                config.tlsConfigurationName().map(String::strip).orElse(null),
                section.read("insecure", config.insecure(), Values::flag, false));
        return members.isEmpty() ? null : cluster;
    }

    private static InetSocketAddress member(String text, int defaultPort) {
        Matcher matcher = HOST_AND_PORT.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not host:port. Write node1:7800, or [::1]:7800");
        }
        int port = matcher.group(3) == null ? defaultPort : (int) Values.whole(matcher.group(3), 1, MAX_PORT);
        return InetSocketAddress.createUnresolved(Objects.requireNonNullElse(matcher.group(1), matcher.group(2)), port);
    }

    private static InetAddress bindAddress(String text) {
        InetAddress address =
                text.equalsIgnoreCase("localhost") ? InetAddress.getLoopbackAddress() : Inet.parseInetAddress(text);
        if (address == null || address.isAnyLocalAddress() || address.isMulticastAddress()) {
            throw new IllegalArgumentException("write the one IP address at which the other nodes reach this one");
        }
        return address;
    }
}
