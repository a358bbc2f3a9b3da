package dev.ratelimit.runtime.store.cluster.jgroups;

import java.net.ConnectException;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.blocks.cs.Connection;
import org.jgroups.blocks.cs.TcpConnection;
import org.jgroups.protocols.PerDestinationBundler;
import org.jgroups.protocols.TCP;
import org.jgroups.stack.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * The TCP transport, which also notices a dead process at once and without a second port.
 *
 * <p>When a member's connection closes, we connect again. If that is refused, the member is dropped without further checks.
 * The close alone proves nothing, since JGroups drops one of two connections that cross; and unlike a short wait for an
 * answer, a refusal is never caused by a slow node. It may come from a firewall, so {@link ExitDetector} decides whether the
 * member's process has ended.
 *
 * <p>JGroups' threads call it at once. Several may find the same member gone, and one at a time reports it.
 */
final class TcpTransport extends TCP {

    /** Lets a dying process close its listening socket too, and paces the retries if new connections keep closing. */
    private static final long RECONNECT_MILLIS = 20;

    private final Set<Address> beingReported = ConcurrentHashMap.newKeySet();
    private final ExitDetector exits;

    private volatile boolean stopped;

    TcpTransport(Membership membership, @Nullable MutualTls tls) {
        exits = new ExitDetector(this, membership);
        PerDestinationBundler threadPerPeer = new PerDestinationBundler();
        threadPerPeer.useSingleSenderThread(false);
        bundler = threadPerPeer;
        // Otherwise JGroups replaces the policy with the one of that name.
        message_processing_policy = null;
        msg_processing_policy = new InlineDelivery();
        setSocketFactory(new Sockets(tls, this::onNewThread, this::accepted));
    }

    void onNewThread(Runnable task) {
        getThreadFactory().newThread(task, "Connection").start();
    }

    private void accepted(Socket socket) throws Exception {
        Connection connection = new TcpConnection(socket, srv);
        Address peer = connection.peerAddress();
        if (((IpAddress) peer).getIpAddress().isAnyLocalAddress()) {
            onNewThread(() -> exits.hold(socket));
            return;
        }
        // Of two connections, the one from the higher address stays. JGroups would flush the other before closing it,
        // and so wait for ever if the peer has stopped reading it.
        if (srv.localAddress().compareTo(peer) < 0 && srv.connectionEstablishedTo(peer)) {
            srv.closeConnection(peer, false);
        }
        srv.addConnection(peer, connection);
        if (stopped) {
            connection.close();
        }
    }

    /** Whether something accepts a connection at that address. It blocks for up to the connect and handshake timeouts. */
    boolean reaches(PhysicalAddress peer) {
        try {
            return !stopped && srv.getConnection(peer) != null;
        } catch (Exception e) {
            failed(peer, e);
            return false;
        }
    }

    boolean isRefusedBy(PhysicalAddress peer) {
        try {
            if (!stopped) {
                srv.getConnection(peer);
            }
            return false;
        } catch (Exception e) {
            return e instanceof ConnectException;
        }
    }

    @Nullable
    IpAddress addressOf(Address member) {
        return (IpAddress) getPhysicalAddressFromCache(member);
    }

    @Override
    public void sendUnicast(PhysicalAddress peer, byte[] data, int offset, int length) throws Exception {
        try {
            if (!stopped) {
                super.sendUnicast(peer, data, offset, length);
            }
        } catch (Exception e) {
            failed(peer, e);
            throw e;
        }
    }

    @Override
    public void connectionClosed(Connection connection) {
        if (!stopped
                && connection.peerAddress() instanceof PhysicalAddress peer
                && !membersAt(peer).isEmpty()) {
            timer.schedule(() -> reaches(peer), RECONNECT_MILLIS, TimeUnit.MILLISECONDS, true);
        }
    }

    @Override
    public @Nullable Object down(Event event) {
        Object result = super.down(event);
        if (event.getType() == Event.VIEW_CHANGE) {
            exits.viewChanged(event.getArg());
        }
        return result;
    }

    /** A late message would make the bundler start a sender thread that nobody stops. */
    @Override
    public @Nullable Object down(Message message) {
        return stopped ? null : super.down(message);
    }

    @Override
    protected void handleDisconnect() {
        stopped = true;
        super.handleDisconnect();
        exits.stop();
    }

    private void failed(PhysicalAddress peer, Exception failure) {
        log.trace("%s: cannot reach %s: %s", local_addr, peer, failure);
        if (failure instanceof ConnectException && !stopped) {
            membersAt(peer).forEach(this::report);
        }
    }

    /** On another thread, because the view change that follows waits for messages that the caller may have to send. */
    private void report(Address member) {
        if (!beingReported.add(member)) {
            return;
        }
        boolean accepted = thread_pool.execute(() -> {
            try {
                up_prot.up(new Event(Event.SUSPECT, List.of(member)));
            } finally {
                beingReported.remove(member);
            }
        });
        if (!accepted) {
            beingReported.remove(member);
        }
    }

    List<Address> membersAt(PhysicalAddress peer) {
        var current = view;
        return current == null
                ? List.of()
                : current.getMembers().stream()
                        .filter(member -> peer.equals(getPhysicalAddressFromCache(member)))
                        .toList();
    }
}
