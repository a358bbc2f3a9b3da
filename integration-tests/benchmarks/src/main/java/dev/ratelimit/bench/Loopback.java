package dev.ratelimit.bench;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** How the nodes of a cluster in this JVM join: over TCP on loopback, with two owners for each key. */
final class Loopback {
    /** A little over the default, so that a million keys fit with none evicted. */
    static final int MAX_KEYS = 1_040_000;

    private Loopback() {}

    static List<ClusterSettings> cluster(String name, int count) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        List<Integer> ports = Cluster.freePorts(count);
        List<InetSocketAddress> members = ports.stream()
                .map(port -> InetSocketAddress.createUnresolved(loopback.getHostAddress(), port))
                .toList();
        return ports.stream()
                .map(port -> new ClusterSettings("benchmarks", name, members, loopback, port, 2, MAX_KEYS, null, false))
                .toList();
    }
}
