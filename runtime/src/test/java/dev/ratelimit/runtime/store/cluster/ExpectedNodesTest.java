package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.TestCluster.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.Topology;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Three members, and no {@code cluster.expected-nodes}. */
class ExpectedNodesTest {
    private final TestCluster cluster = new TestCluster(3, 100);
    private final List<AutoCloseable> firewall = new ArrayList<>();

    @AfterEach
    void stop() throws Exception {
        removeFirewall();
        cluster.close();
    }

    @Test
    void theFirstNodeAdmitsTheWholeLimitAndTheNextJoinsIt() {
        Topology first = start(0);
        assertThat(first.isUsable()).isTrue();
        assertThat(first.nodes().dividing()).isOne();

        assertThat(start(1).isUsable()).isTrue();
    }

    @Test
    void aNodeBehindAFirewallAdmitsItsPartUntilTheOthersRefuse() throws Exception {
        dropPacketsTo(1);
        dropPacketsTo(2);

        Topology alone = start(0);
        assertThat(alone.isUsable()).isFalse();
        assertThat(alone.nodes().dividing()).isEqualTo(3);
        cluster.clock(0).advance(Duration.ofSeconds(30).toNanos());
        assertThat(alone.whyUnusable()).contains("only 1 of the 3 nodes", "expected-nodes");

        removeFirewall();
        TestCluster.await("the node to count again", alone::isUsable);
        assertThat(alone.nodes().dividing()).isOne();
    }

    @Test
    void anAddressThatStaysSilentDoesNotHoldUpAMajority() throws IOException {
        dropPacketsTo(2);
        Topology first = start(0);
        assertThat(first.isUsable()).isFalse();
        assertThat(first.nodes().dividing()).isEqualTo(2);

        Topology second = start(1);
        TestCluster.await("both to be usable", () -> first.isUsable() && second.isUsable());
        assertThat(second.nodes().dividing()).isEqualTo(2);
    }

    private Topology start(int node) {
        return cluster.startNode(node, cluster.settings(node, 0, Duration.ofMinutes(1)))
                .topology();
    }

    /** A port whose backlog is full ignores new connections. */
    private void dropPacketsTo(int node) throws IOException {
        firewall.add(new ServerSocket(cluster.port(node), 1, LOOPBACK));
        try {
            while (true) {
                Socket waiting = new Socket();
                firewall.add(waiting);
                waiting.connect(new InetSocketAddress(LOOPBACK, cluster.port(node)), 200);
            }
        } catch (SocketTimeoutException expected) {
            // The backlog is full.
        }
    }

    private void removeFirewall() throws Exception {
        for (AutoCloseable socket : firewall) {
            socket.close();
        }
    }
}
