package dev.ratelimit.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** One JVM of a {@link Cluster}. */
public final class Node {

    private static final Pattern CLUSTER_SIZE =
            Pattern.compile("(?:Rate limits are (?:local|clustered|remote):|Rate limit cluster has) (\\d+) node");
    private static final Duration STOP_WITHIN = Duration.ofSeconds(15);

    private final String name;
    private final int httpPort;
    private final Path logFile;
    private final Process process;

    private Node(String name, int httpPort, Path logFile, Process process) {
        this.name = name;
        this.httpPort = httpPort;
        this.logFile = logFile;
        this.process = process;
    }

    static Node start(String name, Path application, NodeSpec spec, int httpPort, Path logs, Path workingFolder)
            throws IOException {
        List<String> command = new ArrayList<>();
        command.add(spec.javaHome().resolve("bin/java").toString());
        command.addAll(spec.flags());
        command.add("-Dquarkus.http.host=" + Cluster.LOOPBACK);
        command.add("-Dquarkus.http.port=" + httpPort);
        command.add("-jar");
        command.add(application.toAbsolutePath().toString());
        Path logFile = logs.resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(workingFolder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(logFile.toFile());
        builder.environment().putAll(spec.environment());
        return new Node(name, httpPort, logFile, builder.start());
    }

    public URI uri(String path) {
        return URI.create("http://" + Cluster.LOOPBACK + ":" + httpPort + path);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Everything that the node has printed so far. */
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the node takes requests, and last reported a cluster of this size. */
    boolean servesAmong(int nodes) {
        String log = log();
        int reported = CLUSTER_SIZE
                .matcher(log)
                .results()
                .mapToInt(match -> Integer.parseInt(match.group(1)))
                .reduce(0, (earlier, later) -> later);
        // Nodes whose server is down cannot count each other.
        return (reported == nodes || log.contains("Rate limits cannot use the server"))
                && log.contains("Listening on: ");
    }

    /** Asks the node to shut down, and waits. One that does not is killed. */
    public void stop() throws InterruptedException {
        // Process.destroy() would also close the pipe, and the tether would cut the shutdown short.
        process.toHandle().destroy();
        if (!process.waitFor(STOP_WITHIN.toMillis(), TimeUnit.MILLISECONDS)) {
            kill();
        }
    }

    /** Sends a signal by name, such as {@code STOP} to freeze the node and {@code CONT} to resume it. */
    public void signal(String signal) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("Cannot send " + signal + " to " + name);
        }
    }

    /** Ends the node at once, like {@code kill -9}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public String toString() {
        return name;
    }
}
