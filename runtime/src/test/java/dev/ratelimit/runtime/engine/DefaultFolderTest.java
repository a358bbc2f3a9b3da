package dev.ratelimit.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.store.file.BucketFolder;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultFolderTest {
    private static final String QUOTA = "~per-key=5 per calendar month";
    private static final String NO_QUOTA = "~per-key=5/d";

    @TempDir
    Path temporary;

    /** A node in a JVM of its own, which prints its folder's name and holds the folder until its input ends. */
    static final class OtherNode {
        public static void main(String[] arguments) throws IOException {
            try (BucketFolder folder = DefaultFolder.open(Path.of(arguments[0]), settings(arguments[1]))) {
                System.out.println("folder " + folder.path().getFileName());
                System.in.readAllBytes();
            }
        }

        static Settings settings(String lines) {
            SmallRyeConfigBuilder config = new SmallRyeConfigBuilder();
            Stream.of(lines.split(";"))
                    .map(line -> line.replace("~", "policies.api.").split("=", 2))
                    .forEach(pair -> config.withDefaultValue("quarkus.rate-limit." + pair[0], pair[1]));
            return Settings.read(config.build());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~per-key=10/s, 5/d",
                "~per-key=1/h burst 2",
                "~global=5 per calendar day",
                "~per-key=1/s;~plan-from=claim:plan;~plans.gold=5 per calendar month",
                "~per-key=1/s;~overrides.vip.keys=ann;~overrides.vip.limit=5/7d",
                "~per-key=5/m;~lockout=15m",
                "~per-key=1/s;~plan-from=bean:billing",
                "~per-key=1/s;admin.role=operator",
                "~per-key=5/d;~mode=shadow"
            })
    void isNeededWhenSomethingCanLast(String properties) {
        assertThat(DefaultFolder.isNeeded(OtherNode.settings(properties), false))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~per-key=5/h, 2 concurrent",
                "~per-key=1000/d burst 10",
                "~per-key=5/d;store.directory=buckets",
                "~per-key=5/d;remote.client=default",
                "~per-key=5/d;store.durable=false",
                "~per-key=5/d;~mode=disabled"
            })
    void isNotNeededOtherwise(String properties) {
        assertThat(DefaultFolder.isNeeded(OtherNode.settings(properties), false))
                .isFalse();
    }

    @Test
    void isNeededForChangesFromCode() {
        assertThat(DefaultFolder.isNeeded(OtherNode.settings("~per-key=1/s"), true))
                .isTrue();
    }

    @Test
    void aNodeTakesTheLowestNumberThatIsFree() throws IOException {
        BucketFolder first = BucketFolder.openFirstFree(temporary);
        try (BucketFolder second = BucketFolder.openFirstFree(temporary)) {
            first.close();
            try (BucketFolder third = BucketFolder.openFirstFree(temporary)) {
                assertThat(Stream.of(first, second, third)
                                .map(folder -> folder.path().getFileName().toString()))
                        .containsExactly("0", "1", "0");
            }
        }
    }

    @Test
    void nodesThatStartAtOnceGetAFolderEach() throws Exception {
        List<Process> nodes = new ArrayList<>();
        try {
            for (int i = 0; i < 4; i++) {
                nodes.add(otherNode(List.of(), temporary.resolve("data"), NO_QUOTA));
            }
            assertThat(nodes.stream()
                            .map(node -> node.inputReader(StandardCharsets.UTF_8)
                                    .lines()
                                    .filter(line -> line.startsWith("folder "))
                                    .findFirst()
                                    .orElse("none")))
                    .containsExactlyInAnyOrder("folder 0", "folder 1", "folder 2", "folder 3");
        } finally {
            nodes.forEach(node -> node.destroyForcibly().onExit().join());
        }
    }

    @Test
    void aFolderThatCannotBeWrittenStopsOnlyANodeWithAQuota() throws IOException {
        Path file = Files.createFile(temporary.resolve("data"));

        assertThatThrownBy(() -> DefaultFolder.open(file, OtherNode.settings(QUOTA)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(
                        file + " cannot be written", "'api'", "volume", "remote store", "store.durable=false");
        assertThat(DefaultFolder.open(file, OtherNode.settings(NO_QUOTA))).isNull();
    }

    @Test
    void anOverlayFileSystemStopsOnlyANodeWithAQuota() throws Exception {
        assumeTrue(onOverlay(List.of("true")).start().waitFor() == 0, "cannot mount");

        assertThat(outputOnOverlay(QUOTA))
                .contains("ConfigurationException", "the container's own file system", "store.durable=false")
                .doesNotContain("folder 0");
        assertThat(outputOnOverlay(NO_QUOTA)).contains("WARN", "the container's own file system", "folder 0");
    }

    private String outputOnOverlay(String properties) throws IOException {
        Process node = otherNode(onOverlay(List.of()).command(), temporary.resolve("merged/data"), properties);
        node.getOutputStream().close();
        return new String(node.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    /** The mounts are in a namespace of their own, and end with the command. */
    private ProcessBuilder onOverlay(List<String> command) {
        String script = "mount -t tmpfs tmpfs \"$0\" && cd \"$0\" && mkdir lower upper work merged"
                + " && mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work merged"
                + " && cd \"$OLDPWD\" && exec \"$@\"";
        return new ProcessBuilder(Stream.concat(
                        Stream.of("env", "unshare", "-rm", "sh", "-c", script, temporary.toString()), command.stream())
                .toList());
    }

    private static Process otherNode(List<String> under, Path parent, String properties) throws IOException {
        List<String> command = new ArrayList<>(under);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.jboss.logging.provider=jdk",
                "-cp",
                System.getProperty("java.class.path"),
                OtherNode.class.getName(),
                parent.toString(),
                properties));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }
}
