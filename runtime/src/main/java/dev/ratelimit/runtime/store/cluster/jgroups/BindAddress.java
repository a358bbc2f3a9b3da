package dev.ratelimit.runtime.store.cluster.jgroups;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Refuses settings that cannot work or are unsafe, each with the property to change. */
public final class BindAddress {

    private static final String PREFIX = "quarkus.rate-limit.cluster.";
    private static final int MAX_PORT = 65_535;

    private BindAddress() {}

    /** The address to listen on. Nothing is bound to find or check it. */
    public static InetAddress check(ClusterSettings settings, Supplier<List<InetAddress>> hostAddresses) {
        if (settings.port() < 1 || settings.port() > MAX_PORT) {
            throw refusal(
                    "port is %s. Use a fixed port from 1 to 65535, so that other nodes can find this one.",
                    settings.port());
        }
        if (settings.owners() < 1) {
            throw refusal("owners is %s. Use 2, so that buckets outlive a node, or at least 1.", settings.owners());
        }
        InetAddress address = settings.bindAddress() != null ? settings.bindAddress() : siteLocal(hostAddresses.get());
        if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
            throw refusal(
                    "bind-address is %s, which other nodes cannot connect to. Use one address of this host.",
                    address.getHostAddress());
        }
        if (!address.isLoopbackAddress() && settings.tls() == null && !settings.insecure()) {
            throw refusal(
                    "tls-configuration-name is not set, so anyone who reaches %s could read and reset the rate limits."
                            + " Set it to a TLS configuration with a key store and a trust store. For nodes on one host, set "
                            + PREFIX + "bind-address=127.0.0.1 instead; on a network that you trust, " + PREFIX
                            + "insecure=true.",
                    address.getHostAddress());
        }
        return address;
    }

    /** Tries the port, because JGroups would report it without the cause and after Infinispan has half started. */
    public static void checkPort(InetAddress address, int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(address, port));
        } catch (IOException e) {
            throw new IllegalStateException(
                    "The rate limit cluster cannot listen on " + address.getHostAddress() + " port " + port + ": "
                            + e.getMessage()
                            + ". Give each node on a host its own free " + PREFIX + "port, and check that "
                            + PREFIX + "bind-address is an address of this host.",
                    e);
        }
    }

    /** The addresses of the interfaces that are up, oldest interface first: bridges and tunnels come later. */
    public static List<InetAddress> hostAddresses() {
        try {
            List<NetworkInterface> interfaces = Collections.list(NetworkInterface.getNetworkInterfaces());
            interfaces.sort(Comparator.comparingInt(NetworkInterface::getIndex));
            List<InetAddress> addresses = new ArrayList<>();
            for (NetworkInterface each : interfaces) {
                if (each.isUp()) {
                    addresses.addAll(Collections.list(each.getInetAddresses()));
                }
            }
            return addresses;
        } catch (SocketException e) {
            throw new IllegalStateException(
                    "This host's addresses cannot be listed. Set " + PREFIX + "bind-address.", e);
        }
    }

    private static InetAddress siteLocal(List<InetAddress> addresses) {
        return addresses.stream()
                .filter(InetAddress::isSiteLocalAddress)
                .findFirst()
                .orElseThrow(() -> refusal(
                        "bind-address is not set, and none of this host's addresses is site-local: %s. Set it to the one that the other nodes can reach.",
                        addresses.stream().map(InetAddress::getHostAddress).toList()));
    }

    private static IllegalStateException refusal(String message, Object value) {
        return new IllegalStateException(PREFIX + message.formatted(value));
    }
}
