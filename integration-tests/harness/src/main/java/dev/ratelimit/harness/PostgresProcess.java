package dev.ratelimit.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Debian's {@code postgres}, with its default settings. It has the database {@code postgres}, which {@link #USER} owns. */
public final class PostgresProcess extends ServerProcess {
    public static final String USER = "shop";
    public static final String PASSWORD = "s3cret-of-the-shop";

    private static final Path PROGRAMS = programs();

    private final List<String> settings = new ArrayList<>();

    private PostgresProcess() throws IOException {}

    public static boolean isAvailable() {
        return isWanted(PROGRAMS.resolve("postgres"));
    }

    public static PostgresProcess started() throws IOException {
        return new PostgresProcess().create();
    }

    public static PostgresProcess withTls() throws IOException {
        PostgresProcess postgres = new PostgresProcess();
        Path certificate = postgres.makeCertificate();
        postgres.settings.addAll(List.of(
                "--ssl=on",
                "--ssl_cert_file=" + certificate,
                "--ssl_key_file=" + certificate.resolveSibling("server.key")));
        return postgres.create();
    }

    public String url() {
        return "jdbc:postgresql://" + address() + "/postgres";
    }

    /** Returns the result as text. */
    public String sql(String statements) throws IOException {
        return run(List.of(
                PROGRAMS.resolve("psql").toString(),
                "-XAtq",
                "-v",
                "ON_ERROR_STOP=1",
                "-c",
                statements,
                "postgresql://" + USER + ":" + PASSWORD + "@" + address() + "/postgres"));
    }

    private PostgresProcess create() throws IOException {
        Files.writeString(folder.resolve("password"), PASSWORD);
        if (isRoot()) {
            run(List.of("chown", "-R", "nobody", "."));
        }
        run(unprivileged(List.of(
                PROGRAMS.resolve("initdb").toString(),
                "--no-sync",
                "--locale=C",
                "--encoding=UTF8",
                "--auth=scram-sha-256",
                "--username=" + USER,
                "--pwfile=password",
                "data")));
        start();
        return this;
    }

    @Override
    List<String> command() {
        List<String> command = new ArrayList<>(List.of(
                PROGRAMS.resolve("postgres").toString(),
                "-D",
                "data",
                "-h",
                Cluster.LOOPBACK,
                "-p",
                "" + port,
                "-k",
                ""));
        command.addAll(settings);
        return unprivileged(command);
    }

    @Override
    String readyLine() {
        return "ready to accept connections";
    }

    /** PostgreSQL does not run as root. */
    private static List<String> unprivileged(List<String> command) {
        return isRoot()
                ? Stream.concat(
                                Stream.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"),
                                command.stream())
                        .toList()
                : command;
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    /** Debian has a folder for each version. */
    private static Path programs() {
        Path versions = Path.of("/usr/lib/postgresql");
        return versions.resolve(Stream.ofNullable(versions.toFile().list())
                        .flatMap(Stream::of)
                        .max(Comparator.naturalOrder())
                        .orElse("none"))
                .resolve("bin");
    }
}
