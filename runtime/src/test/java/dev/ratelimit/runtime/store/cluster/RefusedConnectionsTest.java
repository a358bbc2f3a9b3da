package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.FIFTY_A_DAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Field;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import org.jgroups.blocks.cs.TcpServer;
import org.jgroups.protocols.TCP;
import org.jgroups.stack.IpAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both a firewall and the host of a dead process refuse connections. Only behind the firewall are calls still admitted. */
class RefusedConnectionsTest {

    private static final List<Integer> NODES = List.of(0, 1);

    private final TestCluster cluster = new TestCluster(2, 100);

    @AfterEach
    void stop() {
        cluster.close();
    }

    /** A firewall either drops the packets of connections that are in use, or answers them with a reset. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSidesOfAFirewallDivideTheLimit(boolean resets) throws Exception {
        NODES.forEach(cluster::startNode);
        cluster.awaitSettled();
        for (int node : NODES) {
            Object server = field(TCP.class, "srv", transport(node));
            ((ServerSocket) field(TcpServer.class, "srv_sock", server)).close();
        }
        if (resets) {
            transport(0).clearConnections();
        } else {
            cluster.isolate(1);
        }

        for (int node : NODES) {
            TestCluster.await(
                    "the split",
                    () -> cluster.store(node).nodes() == 1 && transport(node).getOpenConnections() == 0);
            IpAddress other = new IpAddress(TestCluster.LOOPBACK, cluster.port(1 - node));
            assertThatThrownBy(() -> transport(node).sendUnicast(other, new byte[1], 0, 1))
                    .isInstanceOf(ConnectException.class);
        }
        assertThat(NODES).map(this::burstAfterTwoSeconds).containsExactly(25L, 25L);
    }

    @Test
    void aCrashTakesNothingFromTheLimit(@TempDir Path directory) throws Exception {
        KeyStore identity = Certificates.create(directory, "node");
        for (int node : NODES) {
            cluster.startNode(node, cluster.settings(node, "test", "test", Certificates.tls(identity, identity)));
        }
        cluster.awaitSettled();
        Calls.spend(cluster, 0, 100, 1);

        cluster.kill(1);

        TestCluster.await("the node to be dropped", () -> cluster.store(0).nodes() == 1);
        cluster.clock(0).advance(Duration.ofSeconds(2).toNanos());
        TestCluster.await(
                "the whole limit",
                () -> cluster.store(0)
                        .topology()
                        .nodes()
                        .onThisSide(FIFTY_A_DAY)
                        .equals(FIFTY_A_DAY));
    }

    private long burstAfterTwoSeconds(int node) {
        cluster.clock(node).advance(Duration.ofSeconds(2).toNanos());
        return cluster.store(node)
                .topology()
                .nodes()
                .onThisSide(FIFTY_A_DAY)
                .get(0)
                .burst();
    }

    private TCP transport(int node) {
        return (TCP) cluster.channel(node).getProtocolStack().getTransport();
    }

    private static Object field(Class<?> type, String name, Object owner) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
