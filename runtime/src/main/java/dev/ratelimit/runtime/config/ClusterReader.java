package dev.ratelimit.runtime.config;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and checks the cluster's properties. It resolves no name. */
final class ClusterReader {

    private static final int MAX_PORT = 65_535;
    private static final int MAX_OWNERS = 16;
    private static final int MAX_NODES = 1000;
    private static final Pattern HOST_NAME = Pattern.compile("(?=.*[a-zA-Z])\\w[\\w.-]{0,253}");

    /** {@code host}, {@code host:port}, {@code [IPv6]:port}, or {@code host[port]} as JGroups writes it. */
    private static final Pattern MEMBER =
            Pattern.compile("(?:\\[(?<ipv6>[^]]+)]|(?<host>[^:\\[]+))(?::(?<port>[^:/]*)|\\[(?<bracketed>[0-9]+)])?");

    private ClusterReader() {}

    /** Returns null if the node is on its own. Its other cluster properties are checked all the same. */
    static Settings.@Nullable Cluster read(Section cluster, String application) {
        Property members = cluster.property("members");
        Property dns = cluster.property("dns");
        if (members.isSet() && dns.isSet()) {
            members.reject(
                    "Nodes are found either by this list or by " + dns.name() + ". Remove one, or set it empty.");
        }
        int port = cluster.property("port").value(ClusterReader::port);
        Settings.Cluster settings = new Settings.Cluster(
                dns.optional(text -> List.of(InetSocketAddress.createUnresolved(dnsName(text), port)))
                        .orElseGet(() -> members.list(text -> member(text, port))),
                cluster.property("bind-address")
                        .optional(ClusterReader::bindAddress)
                        .orElse(null),
                port,
                application,
                cluster.property("name").optional(Function.identity()).orElse(application),
                cluster.property("owners").value(text -> Values.integer(text, 1, MAX_OWNERS)),
                cluster.property("tls-configuration-name")
                        .optional(Function.identity())
                        .orElse(null),
                cluster.property("insecure").value(Values::bool),
                cluster.property("expected-nodes")
                        .optional(text -> Values.integer(text, 1, MAX_NODES))
                        .orElse(0));
        return members.isSet() || dns.isSet() ? settings : null;
    }

    private static int port(String text) {
        return Values.integer(text, 1, MAX_PORT);
    }

    private static InetSocketAddress member(String text, int defaultPort) {
        if (!text.startsWith("[") && NetUtil.isValidIpV6Address(text)) {
            return InetSocketAddress.createUnresolved(text, defaultPort);
        }
        Matcher member = MEMBER.matcher(text);
        if (member.matches()) {
            String host = Objects.toString(member.group("ipv6"), member.group("host"));
            String port = Objects.toString(
                    member.group("port"), Objects.toString(member.group("bracketed"), String.valueOf(defaultPort)));
            boolean validHost =
                    HOST_NAME.matcher(host).matches() || NetUtil.createByteArrayFromIpAddressString(host) != null;
            if (validHost && port.matches("[1-9][0-9]{0,4}") && Integer.parseInt(port) <= MAX_PORT) {
                return InetSocketAddress.createUnresolved(host, Integer.parseInt(port));
            }
        }
        throw new IllegalArgumentException("This is not a host with a port from 1 to " + MAX_PORT
                + ". Write members like node1:7800, 10.0.0.2:7800 or [fd00::3]:7800, with commas between them.");
    }

    private static String dnsName(String text) {
        if (!HOST_NAME.matcher(text).matches()) {
            throw new IllegalArgumentException("This is not a DNS name. Write one name with no port, such as"
                    + " orders-nodes.shop.svc.cluster.local. The port is cluster.port.");
        }
        return text;
    }

    private static InetAddress bindAddress(String text) {
        InetAddress address = text.equalsIgnoreCase("localhost")
                ? InetAddress.getLoopbackAddress()
                : NetUtil.createInetAddressFromIpAddressString(text);
        if (address == null || address.isAnyLocalAddress() || address.isMulticastAddress()) {
            throw new IllegalArgumentException("Write the one IP address at which other nodes reach this one, such as"
                    + " 10.0.0.2, or remove the property to use the site-local address.");
        }
        return address;
    }
}
