package dev.ratelimit.runtime.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The JVM asks the system's resolver, which a test cannot redirect. So {@link DnsScene} runs in namespaces of its own,
 * where loopback is the only network and the resolver's configuration names a server on it.
 */
class DnsTest {
    private static final List<String> UNSHARE = List.of("unshare", "--map-root-user", "--mount", "--net", "sh", "-ec");
    private static final String ISOLATE =
            "PATH=$PATH:/usr/sbin; ip link set lo up; mount --bind \"$0\" /etc/resolv.conf; exec \"$@\"";

    @Test
    void nodesFindEachOtherThroughANameThatGainsAndLosesAddresses(@TempDir Path directory) throws Exception {
        Files.writeString(directory.resolve("resolv.conf"), "nameserver 127.0.0.1\nsearch shop.svc.test\n");
        if (!Boolean.getBoolean("namespaces.required")) {
            assumeTrue(
                    Files.exists(Path.of("/usr/bin/unshare")) && run(directory, "true") == 0,
                    "Skipped, because this user cannot make Linux namespaces");
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        int status = run(
                directory,
                java,
                "-XX:TieredStopAtLevel=1",
                "-Djgroups.use.jdk_logger=true",
                "-cp",
                System.getProperty("java.class.path"),
                DnsScene.class.getName());

        String output = Files.readString(directory.resolve("output"));
        assertThat(status).as(output).isZero();
        assertThat(output.lines().filter(line -> line.startsWith("> ")))
                .containsExactly(
                        "> before the name exists: [1, 1]",
                        "> once it does: [2, 2]",
                        "> with a node replaced: [2, 2]",
                        "> tokens used: 20");
    }

    private static int run(Path directory, String... command) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(UNSHARE);
        line.addAll(List.of(ISOLATE, directory.resolve("resolv.conf").toString()));
        line.addAll(List.of(command));
        Process process = new ProcessBuilder(line)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output").toFile())
                .start();
        try {
            return process.waitFor(2, TimeUnit.MINUTES) ? process.exitValue() : -1;
        } finally {
            process.destroyForcibly();
        }
    }
}
