package dev.ratelimit.runtime.limiter;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * A real NGINX with one setting, on loopback and in a directory of its own. Its access log says when it saw each call
 * and what it did, so a busy machine changes the input of a comparison but not its outcome.
 */
final class Nginx implements AutoCloseable {

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String CONFIGURATION = """
            daemon off;
            master_process off;
            pid nginx.pid;
            lock_file nginx.lock;
            error_log stderr crit;
            events { worker_connections 512; }
            http {
                client_body_temp_path temp;
                proxy_temp_path temp;
                fastcgi_temp_path temp;
                uwsgi_temp_path temp;
                scgi_temp_path temp;
                log_format fates '$connection $msec $request_time $limit_req_status $arg_caller';
                access_log access.log fates;
                %s
                server {
                    listen 127.0.0.1:%d;
                    server_name test;
                    location / { empty_gif; }
                }
            }
            """;

    private final Path directory;
    private final int port;
    private final Process process;
    private final List<Socket> connections = new ArrayList<>();

    Nginx(Path program, Path parent, Setting setting) throws IOException {
        directory = Files.createTempDirectory(parent, "nginx");
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
        String zones = zone("$arg_caller", "caller", setting.perCaller())
                + zone("$server_name", "server", setting.perServer());
        Files.writeString(directory.resolve("nginx.conf"), CONFIGURATION.formatted(zones, port));
        process = new ProcessBuilder(program.toString(), "-p", directory + "/", "-c", "nginx.conf", "-e", "stderr")
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output.log").toFile())
                .start();
    }

    /** Debian puts it in a directory that only root has on its path. */
    static Optional<Path> find() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH") + File.pathSeparator + "/usr/sbin")
                .map(directory -> Path.of(directory, "nginx"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Sends each call on a connection of its own, and does not wait for answers. */
    void send(List<Arrival> arrivals) throws IOException, InterruptedException {
        // NGINX writes this file once it listens.
        waitUntil(() -> Files.exists(directory.resolve("nginx.pid")));
        long start = System.nanoTime();
        for (Arrival arrival : arrivals) {
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.MILLISECONDS.toNanos(arrival.millis()) - System.nanoTime());
            Socket connection = new Socket(LOOPBACK, port);
            connections.add(connection);
            String request = "GET /?caller=" + arrival.caller() + " HTTP/1.0\r\n\r\n";
            connection.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
        }
    }

    /** The fates of the first calls to end, in order of arrival, with times from the first of them. */
    List<Fate> fates(int count) throws InterruptedException {
        waitUntil(() -> read("access.log").chars().filter(c -> c == '\n').count() >= count);
        List<Line> lines = read("access.log")
                .lines()
                .limit(count)
                .map(Line::parse)
                .sorted(Comparator.comparingLong(Line::startMillis).thenComparingLong(Line::connection))
                .toList();
        long first = lines.get(0).startMillis();
        return lines.stream()
                .map(line ->
                        new Fate(new Arrival(line.startMillis() - first, line.caller()), line.kind(), line.millis()))
                .toList();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        for (Socket connection : connections) {
            connection.close();
        }
    }

    private void waitUntil(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("NGINX has ended or does not answer: " + read("output.log"));
            }
            Thread.sleep(20);
        }
    }

    private String read(String file) {
        try {
            return Files.readString(directory.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String zone(String key, String name, Zone zone) {
        return zone == null
                ? ""
                : "limit_req_zone %s zone=%s:1m rate=%s; limit_req zone=%s %s;%n"
                        .formatted(key, name, zone.rate(), name, zone.options());
    }

    private record Line(long connection, long startMillis, long millis, Fate.Kind kind, String caller) {

        static Line parse(String line) {
            String[] fields = line.split(" ", -1);
            long took = toMillis(fields[2]);
            return new Line(
                    Long.parseLong(fields[0]),
                    toMillis(fields[1]) - took,
                    took,
                    Fate.Kind.valueOf(fields[3]),
                    fields[4]);
        }

        private static long toMillis(String seconds) {
            return new BigDecimal(seconds).movePointRight(3).longValueExact();
        }
    }
}
