package dev.ratelimit.runtime.store.cluster.jgroups;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How a node joins its cluster.
 *
 * @param members names or addresses at which to look for the others; a name may stand for several
 * @param bindAddress null for the site-local address
 * @param tls for mutual TLS on every connection
 * @param insecure whether the node may listen off loopback without TLS
 */
public record ClusterSettings(
        String application,
        String name,
        List<InetSocketAddress> members,
        @Nullable InetAddress bindAddress,
        int port,
        int owners,
        long maxKeys,
        @Nullable SSLContext tls,
        boolean insecure) {

    /** Nodes ignore messages with any other, so two applications never share buckets, whatever they call the cluster. */
    public String channelName() {
        // Escaped, because JGroups keeps only one byte of each character.
        return URLEncoder.encode(application, StandardCharsets.UTF_8) + "/"
                + URLEncoder.encode(name, StandardCharsets.UTF_8);
    }
}
