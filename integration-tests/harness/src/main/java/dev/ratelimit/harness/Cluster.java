package dev.ratelimit.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Separate JVMs of one packaged application, which share their buckets on 127.0.0.1.
 *
 * <p>Each node has a new working folder, and so a default folder for its buckets that no other test has used. It keeps that
 * folder through a restart, and {@link #close} deletes it.
 *
 * <p>No node outlives this JVM. {@link #close} and a shutdown hook kill them, and may race, since killing twice does no
 * harm. If this JVM is itself killed, each node's {@link Tether} ends it.
 */
public final class Cluster implements AutoCloseable {
    private static final int FIRST_PORT = 20_000;
    private static final int PORTS = 12_000;
    private static int nextPort = ThreadLocalRandom.current().nextInt(PORTS);

    static final String LOOPBACK = "127.0.0.1";
    private static final Duration FORM_WITHIN = Duration.ofMinutes(2);

    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final Thread onExit = new Thread(this::killAll, "kill-nodes");

    private final List<Node> outsiders = new CopyOnWriteArrayList<>();
    private final Path application;
    private final Path directory;
    private final Path workingFolders;
    private final String tether;
    private final List<Integer> httpPorts;
    private final List<Integer> clusterPorts;

    private Cluster(Path application, Path directory, int size) throws IOException {
        this.application = application;
        this.directory = directory;
        this.workingFolders = Files.createTempDirectory(directory, "work-");
        this.tether = Tether.install(directory);
        List<Integer> ports = freePorts(2 * size);
        this.httpPorts = ports.subList(0, size);
        this.clusterPorts = ports.subList(size, ports.size());
    }

    /**
     * Starts a node for each spec, and returns when all of them take requests and see each other.
     *
     * @param application the application's {@code quarkus-run.jar}
     * @param directory where the nodes log, and have their working folders
     */
    public static Cluster start(Path application, Path directory, List<NodeSpec> specs)
            throws IOException, InterruptedException {
        return start(application, directory, specs, cluster -> {});
    }

    /** @param launched told of the nodes as soon as their processes exist. It must not block */
    public static Cluster start(Path application, Path directory, List<NodeSpec> specs, Consumer<Cluster> launched)
            throws IOException, InterruptedException {
        if (!Files.isRegularFile(application)) {
            throw new IllegalArgumentException(application + " does not exist. Build it with: mvn package -DskipTests");
        }
        Cluster cluster = new Cluster(application, Files.createDirectories(directory), specs.size());
        Runtime.getRuntime().addShutdownHook(cluster.onExit);
        try {
            for (int i = 0; i < specs.size(); i++) {
                cluster.nodes.add(cluster.launch(i, application, specs.get(i)));
            }
            launched.accept(cluster);
            cluster.awaitFormed();
            return cluster;
        } catch (IOException | InterruptedException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** Where that node listens for the others. */
    public String member(int index) {
        return LOOPBACK + ":" + clusterPorts.get(index);
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    /** The node whose turn it is, when calls go round the nodes as a load balancer would send them. */
    public Node node(int turn) {
        return nodes.get(turn % nodes.size());
    }

    @Override
    public void close() {
        killAll();
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException expected) {
            // The JVM is already shutting down, and the hook finds nothing left to kill.
        }
        deleteWorkingFolders();
    }

    /** Starts a node that has ended again, on the same ports, and returns when the cluster is whole. */
    public void restart(int index, NodeSpec spec) throws IOException, InterruptedException {
        restart(index, application, spec);
    }

    /** The same with another build of the application, as in an upgrade. */
    public void restart(int index, Path build, NodeSpec spec) throws IOException, InterruptedException {
        nodes.get(index).kill();
        nodes.set(index, launch(index, build, spec));
        awaitFormed();
    }

    /** Starts one more JVM that is told where the nodes are, and does not wait for it to join. */
    public Node startOutsider(NodeSpec spec) throws IOException {
        List<Integer> ports = freePorts(2);
        Node outsider = launch("outsider-" + (outsiders.size() + 1), application, spec, ports.get(0), ports.get(1));
        outsiders.add(outsider);
        return outsider;
    }

    private Node launch(int index, Path build, NodeSpec spec) throws IOException {
        return launch("node-" + (index + 1), build, spec, httpPorts.get(index), clusterPorts.get(index));
    }

    private Node launch(String name, Path build, NodeSpec spec, int httpPort, int clusterPort) throws IOException {
        String members =
                clusterPorts.stream().map(port -> LOOPBACK + ":" + port).collect(Collectors.joining(","));
        NodeSpec clustered = spec.withProperty("quarkus.rate-limit.cluster.members", members)
                .withProperty("quarkus.rate-limit.cluster.bind-address", LOOPBACK)
                .withProperty("quarkus.rate-limit.cluster.port", Integer.toString(clusterPort));
        NodeSpec complete = (spec.namesItsStore() ? spec : clustered).withFlag(tether);
        Path workingFolder = Files.createDirectories(workingFolders.resolve(name));
        // Tests may run in a container, on whose own file system a node accepts only a folder that it is given.
        if (Files.getFileStore(workingFolder).type().matches(".*overlay.*|aufs")) {
            complete = complete.withDefaultFolderNamed();
        }
        return Node.start(name, build, complete, httpPort, directory, workingFolder);
    }

    private void deleteWorkingFolders() {
        try (Stream<Path> files = Files.walk(workingFolders)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (NoSuchFileException expected) {
            // The cluster has been closed before.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitFormed() throws InterruptedException {
        long deadline = System.nanoTime() + FORM_WITHIN.toNanos();
        while (!nodes.stream().allMatch(node -> node.servesAmong(nodes.size()))) {
            for (Node node : nodes) {
                if (!node.isAlive()) {
                    throw new IllegalStateException(node + " ended while starting:\n" + node.log());
                }
            }
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("No cluster formed in " + FORM_WITHIN.toSeconds() + " s:"
                        + nodes.stream()
                                .map(node -> "\n" + node + ":\n" + node.log())
                                .collect(Collectors.joining()));
            }
            Thread.sleep(100);
        }
    }

    private void killAll() {
        nodes.forEach(Node::kill);
        outsiders.forEach(Node::kill);
    }

    /**
     * Ports that nothing listens on, and that this JVM has not given out lately. They lie below those that the system picks
     * for outgoing connections, so none is taken while its node is down.
     */
    public static synchronized List<Integer> freePorts(int count) throws IOException {
        List<Integer> ports = new ArrayList<>();
        for (int tried = 0; ports.size() < count; tried++) {
            int port = FIRST_PORT + nextPort++ % PORTS;
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                ports.add(free.getLocalPort());
            } catch (BindException taken) {
                if (tried > PORTS) {
                    throw taken;
                }
            }
        }
        return ports;
    }
}
