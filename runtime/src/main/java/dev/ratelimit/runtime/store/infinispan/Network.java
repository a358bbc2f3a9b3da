package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.store.SteadyClock;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.infinispan.remoting.transport.jgroups.JGroupsChannelConfigurator;
import org.jgroups.JChannel;
import org.jgroups.conf.ProtocolConfiguration;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.Protocol;
import org.jgroups.util.SocketFactory;

/**
 * The JGroups stack, built from the settings alone and handed to Infinispan unconnected. It uses one TCP port on one
 * address, and no datagrams.
 *
 * <p>A sender never waits. There is no flow control, and each peer has its own queue and thread, which does the
 * connecting and writing. A full queue drops the message, and the layers above send it again.
 */
final class Network implements JGroupsChannelConfigurator {

    private static final List<Class<?>> PROTOCOLS = List.of(
            Wire.class,
            Seeds.class,
            MERGE3.class,
            FD_ALL3.class,
            Pulse.class,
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
    private final Wire wire = new Wire();
    private final Pulse pulse;
    private final JChannel channel;

    Network(ClusterSettings settings, InetAddress address, SteadyClock clock, Membership membership) {
        this.settings = settings;
        this.address = address;
        this.pulse = new Pulse(clock, membership);
        configureWire();
        try {
            channel = new JChannel(protocols());
        } catch (Exception e) {
            throw new IllegalStateException("The rate limit cluster's network stack cannot be built", e);
        }
        // The channel has just applied any jgroups.* system properties, which are meant for somebody else's cluster.
        pinAddress();
        channel.name(address.getHostAddress() + ":" + settings.port());
    }

    JChannel channel() {
        return channel;
    }

    void sayGoodbye() {
        pulse.sayGoodbye();
    }

    /** Infinispan calls this just before it connects, so it is the place for the last check. */
    @Override
    public JChannel createChannel(String name) {
        List<Protocol> topFirst = channel.getProtocolStack().getProtocols();
        List<Class<?>> found = new ArrayList<>();
        topFirst.forEach(protocol -> found.add(0, protocol.getClass()));
        if (!found.equals(PROTOCOLS)
                || !address.equals(wire.getBindAddress())
                || !address.equals(wire.getClientBindAddr())
                || wire.getDiagnosticsHandler().isEnabled()) {
            throw new IllegalStateException(
                    "The rate limit cluster will not connect with a stack that it did not ask for: " + found + " on "
                            + wire.getBindAddress());
        }
        return channel;
    }

    private void configureWire() {
        pinAddress();
        wire.setPortRange(0);
        wire.tcpNodelay(true)
                .setSockConnTimeout(CONNECT_MILLIS)
                .setPeerAddrReadTimeout(MutualTls.HANDSHAKE_MILLIS)
                .logDetails(false);
        if (settings.tls() != null) {
            wire.setSocketFactory(MutualTls.sockets(settings.tls()));
        }
    }

    private void pinAddress() {
        wire.setBindAddress(address);
        wire.setBindPort(settings.port());
        wire.setClientBindAddr(address);
        wire.setExternalAddr(null);
        wire.setExternalPort(0);
    }

    private List<Protocol> protocols() {
        return List.of(
                wire,
                new Seeds(settings.members(), wire),
                new MERGE3().setMinInterval(500).setMaxInterval(1_000),
                new FD_ALL3().setTimeout(SILENCE_MILLIS).setInterval(Pulse.BEAT_MILLIS),
                pulse,
                new NAKACK2()
                        .useMcastXmit(false)
                        .setXmitInterval(RETRANSMIT_MILLIS)
                        .logDiscardMessages(false),
                new UNICAST3().setXmitInterval(RETRANSMIT_MILLIS),
                new STABLE().setDesiredAverageGossip(5_000),
                new GMS().setJoinTimeout(JOIN_MILLIS).printLocalAddress(false));
    }

    @Override
    public String getName() {
        return "rate-limit";
    }

    @Override
    public String getProtocolStackString() {
        return channel.getProtocolStack().printProtocolSpec(false);
    }

    @Override
    public List<ProtocolConfiguration> getProtocolStack() {
        return PROTOCOLS.stream()
                .map(type -> new ProtocolConfiguration(type.getName(), Map.of()))
                .toList();
    }

    @Override
    public void setSocketFactory(SocketFactory factory) {
        throw new UnsupportedOperationException("Sockets come from the cluster settings");
    }

    @Override
    public void setDataSource(DataSource dataSource) {
        throw new UnsupportedOperationException("Discovery uses no database");
    }
}
