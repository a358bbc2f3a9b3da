package dev.ratelimit.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Debian's {@code redis-server}. */
public final class RedisProcess extends ServerProcess {
    private static final Path PROGRAM = Path.of("/usr/bin/redis-server");

    private boolean isSentinel;

    private RedisProcess() throws IOException {}

    public static boolean isAvailable() {
        return isWanted(PROGRAM);
    }

    /** @param settings lines of a {@code redis.conf} */
    public static RedisProcess started(String... settings) throws IOException {
        return new RedisProcess().startWith("save \"\"", "appendonly yes", String.join("\n", settings));
    }

    public static RedisProcess withTls() throws IOException {
        RedisProcess redis = new RedisProcess();
        redis.makeCertificate();
        return redis.startWith(
                "port 0",
                "tls-port " + redis.port,
                "tls-cert-file server.crt",
                "tls-key-file server.key",
                "tls-auth-clients no");
    }

    /** It knows the master as "mymaster", and replaces it after a second of silence. */
    public static RedisProcess sentinelOf(RedisProcess master) throws IOException {
        RedisProcess sentinel = new RedisProcess();
        sentinel.isSentinel = true;
        return sentinel.startWith(
                "sentinel monitor mymaster " + Cluster.LOOPBACK + " " + master.port + " 1",
                "sentinel down-after-milliseconds mymaster 1000");
    }

    /** Three masters. */
    public static List<RedisProcess> cluster() throws IOException {
        List<RedisProcess> masters = new ArrayList<>();
        List<String> create = new ArrayList<>(List.of("--cluster", "create"));
        while (masters.size() < 3) {
            masters.add(started(
                    "cluster-enabled yes",
                    "cluster-port " + Cluster.freePorts(1).get(0)));
            create.add(masters.get(masters.size() - 1).address());
        }
        create.add("--cluster-yes");
        masters.get(0).cli(create.toArray(String[]::new));
        return masters;
    }

    public String url() {
        return "redis://" + address();
    }

    public String cli(String... arguments) throws IOException {
        return run(Stream.concat(Stream.of("redis-cli", "-h", Cluster.LOOPBACK, "-p", "" + port), Stream.of(arguments))
                .toList());
    }

    private RedisProcess startWith(String... more) throws IOException {
        List<String> settings =
                new ArrayList<>(List.of("bind " + Cluster.LOOPBACK, "port " + port, "repl-diskless-sync-delay 0"));
        settings.addAll(List.of(more));
        Files.write(folder.resolve("redis.conf"), settings);
        start();
        return this;
    }

    @Override
    List<String> command() {
        return isSentinel
                ? List.of(PROGRAM.toString(), "./redis.conf", "--sentinel")
                : List.of(PROGRAM.toString(), "./redis.conf");
    }

    @Override
    String readyLine() {
        return isSentinel ? "+monitor" : "Ready to accept connections";
    }
}
