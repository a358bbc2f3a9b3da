package dev.ratelimit.runtime.store.infinispan;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.List;
import javax.net.ssl.SSLServerSocket;
import javax.sql.DataSource;
import org.infinispan.configuration.global.GlobalConfiguration;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.remoting.transport.jgroups.JGroupsChannelConfigurator;
import org.infinispan.remoting.transport.jgroups.JGroupsTransport;
import org.jgroups.JChannel;
import org.jgroups.conf.ProtocolConfiguration;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.FRAG4;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.PerDestinationBundler;
import org.jgroups.protocols.TCP;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.Protocol;
import org.jgroups.util.DefaultSocketFactory;
import org.jgroups.util.SocketFactory;

/**
 * The transport: TCP on one port of one address, and nothing that multicasts.
 *
 * <p>Unless its transport has the {@code channelConfigurator} property, Infinispan quietly builds its default channel,
 * which multicasts on the real network. A transport object of our own is no protection: Infinispan replaces it when it
 * copies the configuration. So the property is checked on that copy before the cache manager starts, and the channel
 * before it connects.
 *
 * <p>There is no flow control, which would block callers on a frozen peer: the near side bounds what is in flight. Each
 * peer has its own sender thread, so that a frozen one holds up no other.
 */
final class Stack implements JGroupsChannelConfigurator {

    private static final long FROZEN_AFTER_MILLIS = 4000;
    private static final long VERIFY_MILLIS = 150;

    private final ClusterSettings settings;
    private final InetAddress bindAddress;
    private final Fellowship fellowship;

    /** Binds nothing yet. */
    Stack(ClusterSettings settings, Fellowship fellowship) {
        this.settings = settings;
        this.fellowship = fellowship;
        this.bindAddress = settings.bindAddress() != null ? settings.bindAddress() : siteLocal();
        if (!bindAddress.isLoopbackAddress() && settings.tls() == null && !settings.insecure()) {
            throw new IllegalStateException("The rate limit cluster would listen on " + bindAddress.getHostAddress()
                    + " without TLS, where anyone who can connect can reset limits."
                    + " Set quarkus.rate-limit.cluster.tls-configuration-name;"
                    + " or, on a network that you trust, quarkus.rate-limit.cluster.insecure=true;"
                    + " or, for one machine, quarkus.rate-limit.cluster.bind-address=127.0.0.1");
        }
    }

    void install(GlobalConfigurationBuilder global) {
        global.transport()
                .defaultTransport()
                .clusterName(settings.channelName())
                .addProperty(JGroupsTransport.CHANNEL_CONFIGURATOR, this);
    }

    /** @param effective the configuration of a cache manager that has not started */
    void checkInstalled(GlobalConfiguration effective) {
        if (!equals(effective.transport().properties().get(JGroupsTransport.CHANNEL_CONFIGURATOR))) {
            throw new IllegalStateException(
                    "Infinispan has dropped the rate limit cluster's stack, and would multicast");
        }
    }

    @Override
    public JChannel createChannel(String name) {
        JChannel channel;
        try {
            channel = new JChannel(protocols());
        } catch (Exception e) {
            throw new IllegalStateException(
                    "The rate limit cluster cannot listen on " + bindAddress.getHostAddress() + ":" + settings.port()
                            + ". Check quarkus.rate-limit.cluster.bind-address and quarkus.rate-limit.cluster.port",
                    e);
        }
        if (!(channel.getProtocolStack().getTransport() instanceof TCP tcp)
                || !bindAddress.equals(tcp.getBindAddress())
                || tcp.getDiagnosticsHandler().isEnabled()) {
            channel.close();
            throw new IllegalStateException("A jgroups.* system property has changed the rate limit cluster's bind"
                    + " address or switched on diagnostics. Remove it, and use quarkus.rate-limit.cluster.*");
        }
        return channel;
    }

    @Override
    public String getName() {
        return "rate-limit";
    }

    @Override
    public String getProtocolStackString() {
        return getName();
    }

    /** The protocols are made in code, not described. */
    @Override
    public List<ProtocolConfiguration> getProtocolStack() {
        return List.of();
    }

    /** Sockets come from the settings alone. */
    @Override
    public void setSocketFactory(SocketFactory ignored) {}

    @Override
    public void setDataSource(DataSource ignored) {}

    private List<Protocol> protocols() {
        return List.of(
                tcp(),
                fellowship,
                new NamedPing(settings.members()),
                new MERGE3().setMinInterval(500).setMaxInterval(1500),
                new FD_ALL3().setInterval(FROZEN_AFTER_MILLIS / 8).setTimeout(FROZEN_AFTER_MILLIS),
                new VERIFY_SUSPECT2().setTimeout(VERIFY_MILLIS),
                new NAKACK2().useMcastXmit(false).logDiscardMessages(false).setXmitInterval(200),
                new UNICAST3().setXmitInterval(200).setConnCloseTimeout(5000),
                new STABLE().setDesiredAverageGossip(5000),
                new GMS().printLocalAddress(false).setJoinTimeout(1000).setViewAckCollectionTimeout(500),
                new FRAG4());
    }

    private TCP tcp() {
        TCP tcp = new TCP();
        tcp.setBindAddress(bindAddress).setBindPort(settings.port()).setPortRange(0);
        tcp.tcpNodelay(true).setSockConnTimeout(1000);
        // A killed process closes its connections, which tells at once what heartbeats would take seconds to.
        tcp.enableSuspectEvents(true);
        tcp.setBufferedOutputStreamSize(70_000);
        tcp.setBundler(new PerDestinationBundler().useSingleSenderThread(false));
        if (settings.tls() != null) {
            DefaultSocketFactory sockets = new DefaultSocketFactory(settings.tls());
            sockets.setServerSocketConfigurator(socket -> ((SSLServerSocket) socket).setNeedClientAuth(true));
            tcp.setSocketFactory(sockets);
        }
        return tcp;
    }

    private static InetAddress siteLocal() {
        try {
            return java.net.NetworkInterface.networkInterfaces()
                    .flatMap(java.net.NetworkInterface::inetAddresses)
                    .filter(InetAddress::isSiteLocalAddress)
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException(
                            "This machine has no site-local address. Set quarkus.rate-limit.cluster.bind-address"));
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }
}
