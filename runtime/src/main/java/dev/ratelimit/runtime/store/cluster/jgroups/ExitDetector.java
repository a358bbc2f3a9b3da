package dev.ratelimit.runtime.store.cluster.jgroups;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jgroups.Address;
import org.jgroups.Version;
import org.jgroups.View;
import org.jgroups.blocks.cs.Connection;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.Util;

/**
 * Tells {@link Membership} which members' processes have ended, so that their parts of the limits can be used.
 *
 * <p>A refused connection does not prove that, nor does a reset one: a firewall does both while the member runs on. But a
 * firewall never closes a connection normally. The host of an ended process does, if the connection has no unread data. So
 * one thread for each member keeps an idle connection to it. The member has ended if that connection is closed normally, and
 * a new one is then refused.
 *
 * <p>An idle connection starts like any other, but gives the wildcard address as its sender. The member keeps it open until it
 * stops. A member that does not know this rule closes it at each view change, and it is then opened again.
 */
final class ExitDetector {
    /** Lets a dying process close its listening socket too, and paces the retries. */
    private static final long PAUSE_MILLIS = 200;

    private final Set<Address> watched = ConcurrentHashMap.newKeySet();
    private final Set<Address> ended = ConcurrentHashMap.newKeySet();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final TcpTransport transport;
    private final Membership membership;

    private volatile boolean stopped;

    ExitDetector(TcpTransport transport, Membership membership) {
        this.transport = transport;
        this.membership = membership;
    }

    /** Call after {@link Membership} has the view, because it ignores the end of a node that is still a member. */
    void viewChanged(View view) {
        for (Address member : Set.copyOf(ended)) {
            if (!view.containsMember(member)) {
                membership.ended(member);
                ended.remove(member);
            }
        }
        for (Address member : view) {
            if (!member.equals(transport.getAddress()) && watched.add(member)) {
                transport.onNewThread(() -> watch(member));
            }
        }
    }

    /** Blocks while an idle connection is open, at either end. Returns whether the other end closed it normally. */
    boolean hold(Socket idle) {
        open.add(idle);
        try (idle) {
            return !stopped && idle.getInputStream().read() < 0;
        } catch (IOException e) {
            return false;
        } finally {
            open.remove(idle);
        }
    }

    void stop() {
        stopped = true;
        open.forEach(Util::close);
    }

    private void watch(Address member) {
        do {
            IpAddress peer = transport.addressOf(member);
            boolean closedNormally = peer != null && connectAndHold(peer);
            Util.sleep(stopped ? 0 : PAUSE_MILLIS);
            if (peer != null && closedNormally && transport.isRefusedBy(peer)) {
                ended.add(member);
                membership.ended(member);
                break;
            }
        } while (!stopped && transport.view().containsMember(member));
        watched.remove(member);
    }

    private boolean connectAndHold(IpAddress peer) {
        try (Socket idle = transport.getSocketFactory().createSocket("idle")) {
            idle.setKeepAlive(true);
            idle.bind(new InetSocketAddress(transport.getClientBindAddr(), 0));
            idle.connect(peer.getSocketAddress(), transport.getSockConnTimeout());
            IpAddress sender = new IpAddress(new InetSocketAddress("0.0.0.0", idle.getLocalPort()));
            ByteArrayDataOutputStream greeting = new ByteArrayDataOutputStream();
            greeting.write(Connection.cookie);
            greeting.writeShort(Version.version);
            greeting.writeShort(sender.serializedSize());
            sender.writeTo(greeting);
            idle.getOutputStream().write(greeting.buffer(), 0, greeting.position());
            return hold(idle);
        } catch (IOException e) {
            return false;
        }
    }
}
