package dev.ratelimit.runtime.store.cluster.jgroups;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a node joins its cluster.
 *
 * @param members names or addresses at which to look for the others; a name may stand for several
 * @param bindAddress null for the site-local address
 * @param tls for mutual TLS on every connection
 * @param insecure whether the node may listen off loopback without TLS
 * @param expectedNodes 0 to count the members that do not refuse connections
 * @param longestSilence after which calls stop waiting for a member
 */
public record ClusterSettings(
        String application,
        String name,
        List<InetSocketAddress> members,
        @Nullable InetAddress bindAddress,
        int port,
        int owners,
        long maxKeys,
        @Nullable MutualTls tls,
        boolean insecure,
        int expectedNodes,
        Duration longestSilence) {

    /** For a node that starts at once, and waits for a silent member until the cluster drops it. */
    public ClusterSettings(
            String application,
            String name,
            List<InetSocketAddress> members,
            @Nullable InetAddress bindAddress,
            int port,
            int owners,
            long maxKeys,
            @Nullable MutualTls tls,
            boolean insecure) {
        this(application, name, members, bindAddress, port, owners, maxKeys, tls, insecure, 1, Duration.ofMinutes(1));
    }

    /** Nodes ignore messages with any other, so two applications never share buckets, whatever they call the cluster. */
    public String channelName() {
        // Escaped, because JGroups keeps only one byte of each character.
        return URLEncoder.encode(application, StandardCharsets.UTF_8) + "/"
                + URLEncoder.encode(name, StandardCharsets.UTF_8);
    }
}
