package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.SteadyClock;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jgroups.JChannel;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.Protocol;

/**
 * The JGroups stack, built from the settings alone and handed to Infinispan unconnected. It uses one TCP port on one
 * address, and no datagrams.
 *
 * <p>A sender never waits. There is no flow control, and each peer has its own queue and thread, which does the
 * connecting and writing. A full queue drops the message, and the layers above send it again.
 */
public final class ClusterChannel {

    /** From the bottom up. */
    public static final List<Class<?>> PROTOCOLS = List.of(
            TcpTransport.class,
            SeedDiscovery.class,
            MERGE3.class,
            FD_ALL3.class,
            Heartbeat.class,
            NAKACK2.class,
            UNICAST3.class,
            STABLE.class,
            GMS.class);

    private static final long SILENCE_MILLIS = 5_000;
    private static final int CONNECT_MILLIS = 1_000;
    private static final long JOIN_MILLIS = 2_000;
    private static final long RETRANSMIT_MILLIS = 100;

    private final ClusterSettings settings;
    private final InetAddress address;
    private final TcpTransport transport;
    private final Heartbeat heartbeat;
    private final JChannel channel;

    public ClusterChannel(ClusterSettings settings, InetAddress address, SteadyClock clock, Membership membership) {
        this.settings = settings;
        this.address = address;
        this.transport = new TcpTransport(membership, settings.tls());
        this.heartbeat = new Heartbeat(clock, membership, settings.longestSilence());
        configureTransport();
        try {
            channel = new JChannel(protocols(membership, clock));
        } catch (Exception e) {
            throw new IllegalStateException("The rate limit cluster's network stack cannot be built", e);
        }
        // The channel has just applied any jgroups.* system properties, which are meant for somebody else's cluster.
        pinAddress();
        channel.name(address.getHostAddress() + ":" + settings.port());
    }

    public JChannel channel() {
        return channel;
    }

    public void sayGoodbye() {
        heartbeat.sayGoodbye();
    }

    public Peers peers() {
        return heartbeat;
    }

    public String nodeName() {
        return channel.getName();
    }

    /** The channel, after the last check before it connects. */
    public JChannel checked() {
        List<Protocol> topFirst = channel.getProtocolStack().getProtocols();
        List<Class<?>> found = new ArrayList<>();
        topFirst.forEach(protocol -> found.add(0, protocol.getClass()));
        if (!found.equals(PROTOCOLS)
                || !address.equals(transport.getBindAddress())
                || !address.equals(transport.getClientBindAddr())
                || transport.getDiagnosticsHandler().isEnabled()) {
            throw new IllegalStateException(
                    "The rate limit cluster will not connect with a stack that it did not ask for: " + found + " on "
                            + transport.getBindAddress());
        }
        return channel;
    }

    private void configureTransport() {
        pinAddress();
        transport.setPortRange(0);
        // On Java 21 to 23, a virtual thread that waits inside synchronized keeps one of the few carrier threads.
        transport.useVirtualThreads(false);
        transport
                .tcpNodelay(true)
                .setSockConnTimeout(CONNECT_MILLIS)
                .setPeerAddrReadTimeout(TlsSocket.HANDSHAKE_MILLIS)
                .logDetails(false);
    }

    private void pinAddress() {
        transport.setBindAddress(address);
        transport.setBindPort(settings.port());
        transport.setClientBindAddr(address);
        transport.setExternalAddr(null);
        transport.setExternalPort(0);
    }

    private List<Protocol> protocols(Membership membership, Clock clock) {
        return List.of(
                transport,
                new SeedDiscovery(settings.members(), transport, membership, clock),
                new MERGE3().setMinInterval(500).setMaxInterval(1_000),
                new FD_ALL3().setTimeout(SILENCE_MILLIS).setInterval(Heartbeat.BEAT_MILLIS),
                heartbeat,
                new NAKACK2()
                        .useMcastXmit(false)
                        .setXmitInterval(RETRANSMIT_MILLIS)
                        .logDiscardMessages(false),
                new UNICAST3().setXmitInterval(RETRANSMIT_MILLIS),
                new STABLE().setDesiredAverageGossip(5_000),
                new GMS().setJoinTimeout(JOIN_MILLIS).printLocalAddress(false));
    }
}
