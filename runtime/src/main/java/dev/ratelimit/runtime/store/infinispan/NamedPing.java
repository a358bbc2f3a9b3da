package dev.ratelimit.runtime.store.infinispan;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.TCPPING;
import org.jgroups.util.Responses;

/** Discovery over TCP that looks its names up each time, since nodes come and go behind them and may not exist yet. */
final class NamedPing extends TCPPING {

    private final List<InetSocketAddress> names;

    NamedPing(List<InetSocketAddress> names) {
        this.names = names;
        setId(ClassConfigurator.getProtocolId(TCPPING.class));
        setPortRange(0);
        sendCacheOnJoin(true);
    }

    @Override
    public void findMembers(List<Address> members, boolean initialDiscovery, Responses responses) {
        setInitialHosts(names.stream().flatMap(this::resolve).toList());
        super.findMembers(members, initialDiscovery, responses);
    }

    private Stream<InetSocketAddress> resolve(InetSocketAddress name) {
        try {
            return Stream.of(InetAddress.getAllByName(name.getHostString()))
                    .filter(address ->
                            address.getClass() == transport.getBindAddress().getClass())
                    .map(address -> new InetSocketAddress(address, name.getPort()));
        } catch (UnknownHostException notYet) {
            log.debug("%s does not resolve", name.getHostString());
            return Stream.empty();
        }
    }
}
