package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.time.Clock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jgroups.PhysicalAddress;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.TCPPING;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.Responses;
import org.jspecify.annotations.Nullable;

/**
 * Discovery by asking every address of the configured names. Names are looked up at every search,
 * on a pool thread, since a node may get its address late or come back with another.
 *
 * <p>A starting node that gives up too early serves from empty buckets until it merges, so it waits long for an answer.
 * But if no seed even accepts a connection, it is the first and goes ahead at once. Each node listens before it asks, so
 * of two that start together at least one finds the other.
 *
 * <p>Unless the number of expected nodes is configured, it is counted here: before the node joins, and then every second until
 * the node has seen more than half of them. So an address that starts to refuse, or leaves the DNS name, is no longer waited for.
 */
final class SeedDiscovery extends TCPPING {

    /** Addresses of past members that are still asked for a while, so that a split heals even if the seeds are gone. */
    private static final int REMEMBERED_HOSTS = 100;

    private static final long REMEMBERED_NANOS = Membership.SETTLE_NANOS;

    private static final int SEARCHES_PER_JOIN = 8;

    private static final long RECOUNT_MILLIS = 1_000;

    private final List<InetSocketAddress> seeds;
    private final TcpTransport tcp;

    private final Membership membership;
    private final Clock clock;
    private volatile boolean stopped;

    /** When each remembered address last belonged to a member, or was first heard of. */
    private final Map<PhysicalAddress, Long> lastMemberNanos = new ConcurrentHashMap<>();

    SeedDiscovery(List<InetSocketAddress> seeds, TcpTransport tcp, Membership membership, Clock clock) {
        this.membership = membership;
        this.clock = clock;
        this.seeds = seeds;
        this.tcp = tcp;
        id = ClassConfigurator.getProtocolId(TCPPING.class);
        initial_hosts = new CopyOnWriteArraySet<>();
        initial_hosts_set_programmatically = true;
        port_range = 0;
        max_dynamic_hosts = REMEMBERED_HOSTS;
        num_discovery_runs = SEARCHES_PER_JOIN;
        async_discovery = true;
    }

    /** The transport is already listening, so of two nodes that start together at least one counts the other. */
    @Override
    public void start() throws Exception {
        super.start();
        if (membership.expected() == 0) {
            countExpectedNodes();
        }
    }

    @Override
    public void stop() {
        stopped = true;
        super.stop();
    }

    private void countExpectedNodes() {
        if (!stopped && !membership.hasFormed()) {
            membership.expect(1 + SeedProbe.countNotRefusing(resolve(), tcp));
            timer.schedule(this::countExpectedNodes, RECOUNT_MILLIS, TimeUnit.MILLISECONDS, true);
        }
    }

    @Override
    public void findMembers(@Nullable List<Address> wanted, boolean joining, Responses responses) {
        List<PhysicalAddress> hosts = resolve();
        initial_hosts.addAll(hosts);
        initial_hosts.retainAll(hosts);
        forgetPastMembers();
        super.findMembers(wanted, joining, responses);
        if (joining && hosts.stream().noneMatch(tcp::reaches) && responses.isEmpty()) {
            responses.done();
        }
    }

    private void forgetPastMembers() {
        long now = clock.nanos();
        dynamic_hosts.removeIf(host -> {
            long last = lastMemberNanos.merge(
                    host, now, (before, next) -> tcp.membersAt(host).isEmpty() ? before : next);
            return now - last > REMEMBERED_NANOS;
        });
        lastMemberNanos.keySet().retainAll(dynamic_hosts);
    }

    /** The seeds that this node could connect to: not itself, and none of the other IP version. */
    List<PhysicalAddress> resolve() {
        InetAddress own = tcp.getBindAddress();
        List<PhysicalAddress> hosts = new ArrayList<>();
        for (InetSocketAddress seed : seeds) {
            try {
                for (InetAddress address : InetAddress.getAllByName(seed.getHostString())) {
                    boolean self = address.equals(own) && seed.getPort() == tcp.getBindPort();
                    if (!self && address.getAddress().length == own.getAddress().length) {
                        hosts.add(new IpAddress(address, seed.getPort()));
                    }
                }
            } catch (UnknownHostException e) {
                log.debug("%s: %s does not resolve yet", local_addr, seed.getHostString());
            }
        }
        return hosts;
    }
}
