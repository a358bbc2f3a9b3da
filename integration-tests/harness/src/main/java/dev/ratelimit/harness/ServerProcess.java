package dev.ratelimit.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database server on loopback, with a folder of its own. It keeps its port and its data through {@link #kill} and {@link #start}. */
public abstract class ServerProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    final Path folder;
    final int port;
    private final Thread onExit = new Thread(this::kill);
    private @Nullable Process process;

    ServerProcess() throws IOException {
        folder = Files.createTempDirectory("rate-limit-server");
        port = Cluster.freePorts(1).get(0);
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    abstract List<String> command();

    /** What the log says once the server takes connections. */
    abstract String readyLine();

    /** Whether tests that need this program are to run. In CI they must. */
    static boolean isWanted(Path program) {
        return Files.isExecutable(program) || Boolean.getBoolean("servers.required");
    }

    public String address() {
        return Cluster.LOOPBACK + ":" + port;
    }

    public int port() {
        return port;
    }

    public void start() throws IOException {
        Path log = folder.resolve("server.log");
        Process started = new ProcessBuilder(command())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        process = started;
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!Files.readString(log).contains(readyLine())) {
            if (!started.isAlive() || System.nanoTime() - deadline > 0) {
                throw new IOException("The server has not started: " + Files.readString(log));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    /** Like {@code kill -9}. */
    public void kill() {
        List<ProcessHandle> all = processes();
        all.forEach(ProcessHandle::destroyForcibly);
        all.stream().findFirst().ifPresent(main -> main.onExit().join());
    }

    /** {@code STOP} freezes the server, and {@code CONT} resumes it. */
    public void signal(String signal) throws IOException {
        for (ProcessHandle each : processes()) {
            // A helper process may have ended meanwhile.
            run(List.of("sh", "-c", "kill -" + signal + " " + each.pid() + " || true"));
        }
    }

    /** Makes a key and a self-signed certificate for the loopback address, and returns the certificate. */
    Path makeCertificate() throws IOException {
        run(List.of(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=" + Cluster.LOOPBACK,
                "-addext",
                "subjectAltName=IP:" + Cluster.LOOPBACK,
                "-keyout",
                "server.key",
                "-out",
                "server.crt"));
        return certificate();
    }

    public Path certificate() {
        return folder.resolve("server.crt");
    }

    /** Returns what the command prints. */
    String run(List<String> command) throws IOException {
        Process tool = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(tool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (tool.onExit().join().exitValue() != 0) {
            throw new IOException(command + " has failed: " + output);
        }
        return output.strip();
    }

    private List<ProcessHandle> processes() {
        return process == null
                ? List.of()
                : Stream.concat(Stream.of(process.toHandle()), process.descendants())
                        .toList();
    }

    @Override
    public void close() throws IOException {
        kill();
        Runtime.getRuntime().removeShutdownHook(onExit);
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }
}
