package dev.ratelimit.runtime.store.cluster.jgroups;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jgroups.PhysicalAddress;
import org.jgroups.stack.IpAddress;

/**
 * Finds out at how many addresses a node may be running. A refused connection means that none is. An address that stays silent
 * may hide one behind a firewall, and so may one that accepts the connection but never lets this node join.
 */
final class SeedProbe {
    private SeedProbe() {}

    /** Tries all addresses at once, so it blocks for at most one connect timeout. */
    static int countNotRefusing(List<PhysicalAddress> seeds, TcpTransport tcp) {
        List<CompletableFuture<Boolean>> refusals = seeds.stream()
                .distinct()
                .map(seed -> CompletableFuture.supplyAsync(() -> refuses((IpAddress) seed, tcp), tcp::onNewThread))
                .toList();
        return (int) refusals.stream().filter(refusal -> !refusal.join()).count();
    }

    private static boolean refuses(IpAddress seed, TcpTransport tcp) {
        try (Socket socket = new Socket()) {
            socket.bind(new InetSocketAddress(tcp.getClientBindAddr(), 0));
            socket.connect(seed.getSocketAddress(), tcp.getSockConnTimeout());
            return false;
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }
}
