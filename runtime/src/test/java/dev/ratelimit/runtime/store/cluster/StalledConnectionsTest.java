package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.TestCluster.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.jgroups.Version;
import org.jgroups.blocks.cs.Connection;
import org.jgroups.protocols.TCP;
import org.jgroups.stack.IpAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The test plays peers that freeze: before they have said who they are, or later, so that they stop reading. */
class StalledConnectionsTest {

    private static final int MORE_THAN_THE_SOCKET_BUFFERS = 32 << 20;

    private static MutualTls certificates;

    private final TestCluster cluster = new TestCluster(2, 100);
    private final List<AutoCloseable> sockets = new ArrayList<>();

    @BeforeAll
    static void createCertificates(@TempDir Path directory) throws Exception {
        KeyStore identity = Certificates.create(directory, "node");
        certificates = Certificates.tls(identity, identity);
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable socket : sockets) {
            socket.close();
        }
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"false, 20", "true, 20", "false, 300"})
    void aNodeJoinsWhileOtherConnectionsSayNothing(boolean tls, int silent) throws IOException {
        start(0, tls);
        for (int i = 0; i < silent; i++) {
            connect(new Socket());
            // Or the port's backlog overflows, and a connect is retried only after a second.
            LockSupport.parkNanos(1_000_000);
        }

        assertThat(start(1, tls).nodes()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeerThatStoppedReadingCanConnectAgain(boolean tls) throws Exception {
        start(0, tls);
        IpAddress peer = newPeer();
        Future<?> write = blockedWriteTo(peer);

        Socket second = connectAs(peer);

        TestCluster.await("the old connection to close", write::isDone);
        TestCluster.await("the new one to be used", () -> transport().getOpenConnections() == 1);
        transport().sendUnicast(peer, new byte[1], 0, 1);
        assertThat(second.getInputStream().readNBytes(5)).containsExactly(0, 0, 0, 1, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeerThatStoppedReadingHoldsUpNeitherAViewChangeNorAStop(boolean tls) throws Exception {
        start(0, tls);
        Future<?> beforeTheJoin = blockedWriteTo(newPeer());
        assertThat(start(1, tls).nodes()).isEqualTo(2);
        TestCluster.await("the view change to close the connection", beforeTheJoin::isDone);

        cluster.awaitSettled();
        Future<?> beforeTheStop = blockedWriteTo(newPeer());
        Future<?> stop = CompletableFuture.runAsync(() -> cluster.stop(0), task -> new Thread(task).start());
        TestCluster.await("the stop", () -> stop.isDone() && beforeTheStop.isDone());
    }

    /** Only node 1 looks for the other, so it depends on node 0 accepting its connection. */
    private ClusterStore start(int node, boolean tls) {
        List<InetSocketAddress> seeds =
                node == 0 ? List.of() : cluster.settings(node).members();
        return cluster.startNode(
                node,
                new ClusterSettings(
                        "test", "test", seeds, LOOPBACK, cluster.port(node), 2, 100, tls ? certificates : null, false));
    }

    private TCP transport() {
        return (TCP) cluster.channel(0).getProtocolStack().getTransport();
    }

    /** Its port is above the node's, so its new connection replaces its old one. */
    private IpAddress newPeer() throws IOException {
        ServerSocket port = new ServerSocket(0, 1, LOOPBACK);
        sockets.add(port);
        return new IpAddress(LOOPBACK, port.getLocalPort());
    }

    private Future<?> blockedWriteTo(IpAddress peer) throws IOException {
        TCP transport = transport();
        Socket socket = connectAs(peer);
        TestCluster.await("the connection", () -> transport.printConnections().contains(peer + ": "));
        FutureTask<?> write = new FutureTask<>(() -> {
            transport.sendUnicast(peer, new byte[MORE_THAN_THE_SOCKET_BUFFERS], 0, MORE_THAN_THE_SOCKET_BUFFERS);
            return null;
        });
        new Thread(write).start();
        assertThat(socket.getInputStream().readNBytes(5)).hasSize(5);
        assertThat(write).isNotDone();
        return write;
    }

    private Socket connectAs(IpAddress peer) throws IOException {
        Socket socket = connect(transport().getSocketFactory().createSocket("test"));
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.write(Connection.cookie);
        out.writeShort(Version.version);
        out.writeShort(peer.serializedSize());
        peer.writeTo(out);
        return socket;
    }

    private Socket connect(Socket socket) throws IOException {
        sockets.add(socket);
        socket.connect(new InetSocketAddress(LOOPBACK, cluster.port(0)), 10_000);
        socket.setSoTimeout(30_000);
        return socket;
    }
}
