package dev.ratelimit.runtime.store.cluster;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.protocols.DISCARD;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.stack.ProtocolStack;

/** Real cluster nodes in this JVM, on free loopback ports, and the faults that tests need. */
public final class TestCluster implements AutoCloseable {

    public static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<Integer> ports;
    private final long maxKeys;
    private final Map<Integer, ClusterStore> stores = new ConcurrentHashMap<>();
    private final Map<Integer, SteadyClock> clocks = new ConcurrentHashMap<>();
    private final Random random = new Random(1);

    /** Chooses the ports, and starts nothing. */
    public TestCluster(int size, long maxKeys) {
        this.ports = freePorts(size);
        this.maxKeys = maxKeys;
    }

    public static TestCluster start(int size) {
        return start(size, 100_000);
    }

    public static TestCluster start(int size, long maxKeys) {
        TestCluster cluster = new TestCluster(size, maxKeys);
        IntStream.range(0, size).forEach(cluster::startNode);
        cluster.awaitSettled();
        return cluster;
    }

    public ClusterStore store(int node) {
        return requireNonNull(stores.get(node), "not running");
    }

    public SteadyClock clock(int node) {
        return clocks.get(node);
    }

    public int port(int node) {
        return ports.get(node);
    }

    public ClusterSettings settings(int node) {
        return settings(node, "test", "test", null);
    }

    public ClusterSettings settings(int node, String application, String name, MutualTls tls) {
        List<InetSocketAddress> members = ports.stream()
                .map(port -> InetSocketAddress.createUnresolved(LOOPBACK.getHostAddress(), port))
                .toList();
        return new ClusterSettings(application, name, members, LOOPBACK, port(node), 2, maxKeys, tls, false);
    }

    public ClusterSettings settings(int node, int expectedNodes, Duration longestSilence) {
        List<InetSocketAddress> members = settings(node).members();
        return new ClusterSettings(
                "test", "test", members, LOOPBACK, port(node), 2, maxKeys, null, false, expectedNodes, longestSilence);
    }

    /** Starts or restarts a node, with a new clock. */
    public ClusterStore startNode(int node) {
        return startNode(node, settings(node));
    }

    public ClusterStore startNode(int node, ClusterSettings settings) {
        clocks.put(node, new SteadyClock());
        stores.put(node, ClusterStore.start(settings, clock(node)));
        return store(node);
    }

    /** A clean leave. */
    public void stop(int node) {
        stores.remove(node).close();
    }

    /** To the others, the same as a killed process: the sockets close and nothing is said. */
    public void kill(int node) {
        filter(node).discardAll(true);
        channel(node).getProtocolStack().getTransport().down(new Event(Event.DISCONNECT));
        discard(node);
    }

    /** The node's sockets stay open, but it hears and says nothing until {@link #heal}. */
    public void silence(int node) {
        filter(node).discardAll(true);
    }

    /** Cuts a node off from the others, and spares the test the seconds that they would take to notice. */
    public void isolate(int node) {
        silence(node);
        List<Integer> others =
                stores.keySet().stream().filter(other -> other != node).toList();
        suspect(node, others);
        others.forEach(other -> suspect(other, List.of(node)));
        await(
                "the split",
                () -> store(node).nodes() == 1
                        && store(node).isSettled()
                        && others.stream()
                                .map(this::store)
                                .allMatch(store -> store.nodes() == others.size() && store.isSettled()));
    }

    /** Ends every silence and split, and waits for the merge. */
    public void heal() {
        stores.keySet().forEach(node -> filter(node).discardAll(false));
        awaitSettled();
    }

    /** Waits until the running nodes are one cluster, in which each owns buckets and none are on the move. */
    public void awaitSettled() {
        int size = stores.size();
        await(
                "one cluster of " + size,
                () -> stores.values().stream()
                        .allMatch(store -> store.nodes() == size && store.isSettled() && primaries(store) == size));
    }

    /** A new per-key bucket whose primary owner is that node. */
    public BucketKey keyOwnedBy(int node) {
        return newKey(key -> isNode(owners(store(node), key).get(0), node));
    }

    /** A new per-key bucket of which that node holds no copy. It takes three nodes. */
    public BucketKey keyNotOn(int node) {
        return newKey(key -> owners(store(node), key).stream().noneMatch(owner -> isNode(owner, node)));
    }

    public BucketKey newKey() {
        return BucketKey.perKey(random.nextLong(), random.nextLong());
    }

    public static void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("Gave up waiting for " + what);
            }
            LockSupport.parkNanos(5_000_000);
        }
    }

    @Override
    public void close() {
        List.copyOf(stores.keySet()).forEach(this::stop);
    }

    JChannel channel(int node) {
        return store(node).channel().channel();
    }

    /** Stops a node that the others cannot hear, without waiting for their answers. */
    private void discard(int node) {
        suspect(node, stores.keySet().stream().filter(other -> other != node).toList());
        stop(node);
    }

    private void suspect(int node, List<Integer> others) {
        List<Address> addresses =
                others.stream().map(other -> channel(other).getAddress()).toList();
        GMS gms = channel(node).getProtocolStack().findProtocol(GMS.class);
        gms.up(new Event(Event.SUSPECT, addresses));
    }

    private DISCARD filter(int node) {
        ProtocolStack stack = channel(node).getProtocolStack();
        DISCARD filter = stack.findProtocol(DISCARD.class);
        if (filter == null) {
            filter = new DISCARD().setAddress(channel(node).getAddress());
            TP transport = stack.getTransport();
            stack.insertProtocolInStack(filter, transport, ProtocolStack.Position.ABOVE);
        }
        return filter;
    }

    private BucketKey newKey(Predicate<BucketKey> wanted) {
        return Stream.generate(this::newKey)
                .limit(10_000)
                .filter(wanted)
                .findFirst()
                .orElseThrow();
    }

    private boolean isNode(Object owner, int node) {
        return owner.toString().equals(channel(node).getName());
    }

    /** The nodes that are primary owners in both caches. */
    private static long primaries(ClusterStore store) {
        return LongStream.of(0, 1)
                .map(low -> LongStream.range(0, 200)
                        .mapToObj(
                                i -> owners(store, new BucketKey(i << 32, low)).get(0))
                        .distinct()
                        .count())
                .min()
                .orElseThrow();
    }

    private static List<?> owners(ClusterStore store, BucketKey key) {
        return (List<?>) store.topology().ownersOf(key);
    }

    private static List<Integer> freePorts(int count) {
        Set<Integer> ports = new LinkedHashSet<>();
        while (ports.size() < count) {
            // Below the range from which the system picks the ports of outgoing connections, which could take ours.
            int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
            if (isFree(port)) {
                ports.add(port);
            }
        }
        return List.copyOf(ports);
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, LOOPBACK)) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
