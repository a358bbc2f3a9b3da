package dev.ratelimit.bench;

import dev.ratelimit.harness.Cluster;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The application in one JVM. It is started here, because the harness makes a cluster even of one node. */
record SingleNode(Process process, Wrk wrk) implements AutoCloseable {
    static final Duration START_WITHIN = Duration.ofMinutes(2);

    static Path application() {
        return Jvms.target().resolve("quarkus-app/quarkus-run.jar");
    }

    static SingleNode start(Options options, String name, String... properties) throws Exception {
        Path directory = Files.createDirectories(options.out().resolve(name));
        Path log = directory.resolve("node.log");
        int port = Cluster.freePorts(1).get(0);
        List<String> arguments = new ArrayList<>(List.of(properties));
        arguments.addAll(List.of(
                "-Dquarkus.rate-limit.store.directory=" + Files.createTempDirectory(directory, "folder"),
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                application().toString()));
        Process node = Jvms.java(options.jvmFlags(), arguments)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            long deadline = System.nanoTime() + START_WITHIN.toNanos();
            while (!Files.readString(log).contains("Listening on: ")) {
                Sample.check(
                        node.isAlive() && System.nanoTime() - deadline < 0,
                        "the application did not start. See " + log);
                Thread.sleep(100);
            }
            return new SingleNode(node, Wrk.of(List.of(URI.create("http://127.0.0.1:" + port)), directory));
        } catch (Exception e) {
            node.destroy();
            throw e;
        }
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
