package dev.ratelimit.runtime.store.cluster.jgroups;

import static dev.ratelimit.runtime.store.cluster.TestCluster.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.store.cluster.Certificates;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.cache.ClusterCaches;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jgroups.JChannel;
import org.jgroups.protocols.TCP;
import org.jgroups.stack.IpAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stacks and settings are only inspected here. Nothing connects, and nothing binds off loopback. */
class ClusterChannelTest {

    private static final InetAddress ELSEWHERE = address("192.0.2.1");

    private static final Map<String, String> FOREIGN_PROPERTIES = Map.of(
            "jgroups.bind_addr", "127.0.0.9",
            "jgroups.bind.address", "127.0.0.9",
            "jgroups.bind_port", "7999",
            "jgroups.external_addr", "127.0.0.9",
            "jgroups.external_port", "7999",
            "jgroups.tcp.client_bind_addr", "127.0.0.9",
            "jgroups.tcpping.initial_hosts", "127.0.0.9[7999]",
            "jgroups.diag.enabled", "true",
            "infinispan.cluster.stack", "udp");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noSettingsLeadToMulticast(boolean foreignProperties) throws Exception {
        if (foreignProperties) {
            FOREIGN_PROPERTIES.forEach(System::setProperty);
        }
        try {
            for (List<String> hosts :
                    List.of(List.<String>of(), List.of("127.0.0.1"), List.of("localhost", "127.0.0.1"))) {
                for (MutualTls tls : Arrays.asList(null, Certificates.tls(null, null))) {
                    inspect(settings(hosts, LOOPBACK, 7800, tls, false));
                }
            }
        } finally {
            FOREIGN_PROPERTIES.keySet().forEach(System::clearProperty);
        }
    }

    @Test
    void aChangedStackIsRefusedAndNotReplacedByTheDefault() {
        ClusterSettings settings = settings(List.of(), LOOPBACK, 7800, null, false);
        ClusterChannel network = network(settings);
        try (JChannel channel = network.channel()) {
            channel.getProtocolStack().removeProtocol(Heartbeat.class);

            assertThatThrownBy(() -> ClusterCaches.start(settings, network, new SteadyClock()))
                    .hasStackTraceContaining("a stack that it did not ask for");
        }
    }

    @Test
    void namesAreResolvedAndThisNodeIsLeftOut() {
        List<InetSocketAddress> members = List.of(
                InetSocketAddress.createUnresolved("localhost", 7800),
                InetSocketAddress.createUnresolved("localhost", 7801),
                // Fails like a name that does not exist yet, without asking a name server.
                InetSocketAddress.createUnresolved("[unresolvable]", 7802));
        ClusterSettings settings = new ClusterSettings("a", "a", members, LOOPBACK, 7800, 2, 1, null, false);
        try (JChannel channel = network(settings).channel()) {
            SeedDiscovery seeds = channel.getProtocolStack().findProtocol(SeedDiscovery.class);

            assertThat(seeds.resolve()).containsOnly(new IpAddress(LOOPBACK, 7801));
        }
    }

    @Test
    void offLoopbackNeedsTlsOrConsent() throws Exception {
        assertThatThrownBy(() -> BindAddress.check(settings(List.of(), ELSEWHERE, 7800, null, false), List::of))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(
                        "quarkus.rate-limit.cluster.tls-configuration-name",
                        "quarkus.rate-limit.cluster.insecure=true");
        assertThat(BindAddress.check(settings(List.of(), ELSEWHERE, 7800, null, true), List::of))
                .isEqualTo(ELSEWHERE);
        assertThat(BindAddress.check(
                        settings(List.of(), ELSEWHERE, 7800, Certificates.tls(null, null), false), List::of))
                .isEqualTo(ELSEWHERE);
    }

    @Test
    void theDefaultAddressIsTheSiteLocalOne() {
        ClusterSettings settings = settings(List.of(), null, 7800, null, true);
        InetAddress siteLocal = address("10.1.2.3");

        assertThat(BindAddress.check(settings, () -> List.of(LOOPBACK, ELSEWHERE, siteLocal)))
                .isEqualTo(siteLocal);
        assertThatThrownBy(() -> BindAddress.check(settings, () -> List.of(LOOPBACK, ELSEWHERE)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("quarkus.rate-limit.cluster.bind-address", "192.0.2.1");
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0, 7800, bind-address", "239.1.1.1, 7800, bind-address", "127.0.0.1, 0, port"})
    void refusesWhatOthersCouldNotConnectTo(String host, int port, String property) {
        assertThatThrownBy(() -> BindAddress.check(settings(List.of(), address(host), port, null, true), List::of))
                .hasMessageStartingWith("quarkus.rate-limit.cluster." + property);
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, LOOPBACK)) {
            ClusterSettings settings = settings(List.of(), LOOPBACK, taken.getLocalPort(), null, false);

            assertThatThrownBy(() -> ClusterStore.start(settings, new SteadyClock()))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("quarkus.rate-limit.cluster.port", "port " + taken.getLocalPort());
        }
    }

    @Test
    void differentNamesNeverShareAChannel() {
        Stream<String> channels = Stream.of(
                        List.of("a/b", "c"), List.of("a", "b/c"), List.of("a", "A"), List.of("a", "\u0141"))
                .map(names -> new ClusterSettings(names.get(0), names.get(1), List.of(), null, 1, 1, 1, null, false))
                .map(ClusterSettings::channelName);

        assertThat(channels)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.chars().allMatch(c -> c < 128));
    }

    private static void inspect(ClusterSettings settings) {
        try (JChannel channel = network(settings).checked()) {
            TCP tcp = (TCP) channel.getProtocolStack().getTransport();

            assertThat(channel.getProtocolStack().getProtocols().stream()
                            .map(protocol -> protocol.getClass().getSimpleName()))
                    .containsExactly(
                            "GMS",
                            "STABLE",
                            "UNICAST3",
                            "NAKACK2",
                            "Heartbeat",
                            "FD_ALL3",
                            "MERGE3",
                            "SeedDiscovery",
                            "TcpTransport");
            assertThat(tcp.supportsMulticasting()).isFalse();
            assertThat(tcp.msgProcessingPolicy()).isInstanceOf(InlineDelivery.class);
            assertThat(tcp.getDiagnosticsHandler().isEnabled()).isFalse();
            assertThat(List.of(tcp.getBindAddress(), tcp.getClientBindAddr())).containsOnly(LOOPBACK);
            assertThat(tcp.getBindPort()).isEqualTo(7800);
            assertThat(tcp.getPortRange()).isZero();
            assertThat(tcp.getExternalAddr()).isNull();
            assertThat(tcp.getExternalPort()).isZero();
            assertThat(channel.getProtocolStack()
                            .<SeedDiscovery>findProtocol(SeedDiscovery.class)
                            .getInitialHosts())
                    .isEmpty();
        }
    }

    private static ClusterChannel network(ClusterSettings settings) {
        SteadyClock clock = new SteadyClock();
        return new ClusterChannel(settings, LOOPBACK, clock, new Membership(clock, 1));
    }

    private static ClusterSettings settings(
            List<String> hosts, InetAddress bind, int port, MutualTls tls, boolean insecure) {
        List<InetSocketAddress> members = hosts.stream()
                .map(host -> InetSocketAddress.createUnresolved(host, 7801))
                .toList();
        return new ClusterSettings("test", "test", members, bind, port, 2, 100, tls, insecure);
    }

    private static InetAddress address(String literal) {
        return new InetSocketAddress(literal, 0).getAddress();
    }
}
