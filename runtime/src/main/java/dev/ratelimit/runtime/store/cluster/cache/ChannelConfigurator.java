package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.infinispan.remoting.transport.jgroups.JGroupsChannelConfigurator;
import org.jgroups.JChannel;
import org.jgroups.conf.ProtocolConfiguration;
import org.jgroups.util.SocketFactory;

/** Hands Infinispan our channel. This is the one way to give it a ready stack that it does not replace with its own. */
record ChannelConfigurator(ClusterChannel channel) implements JGroupsChannelConfigurator {
    /** Infinispan calls this just before it connects. */
    @Override
    public JChannel createChannel(String name) {
        return channel.checked();
    }

    @Override
    public String getName() {
        return "rate-limit";
    }

    @Override
    public String getProtocolStackString() {
        return channel.channel().getProtocolStack().printProtocolSpec(false);
    }

    @Override
    public List<ProtocolConfiguration> getProtocolStack() {
        return ClusterChannel.PROTOCOLS.stream()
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
