package dev.ratelimit.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TetherTest {

    public static final class Sleeper {
        public static void main(String[] arguments) throws InterruptedException {
            System.out.println("running");
            Thread.sleep(60_000);
        }
    }

    @Test
    void aJvmEndsWhenThePipeFromItsParentCloses(@TempDir Path directory) throws Exception {
        Process child = new ProcessBuilder(
                        NodeSpec.standard().javaHome().resolve("bin/java").toString(),
                        Tether.install(directory),
                        "-cp",
                        "target/test-classes",
                        Sleeper.class.getName())
                .start();
        try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            assertThat(output.readLine()).isEqualTo("running");
            assertThat(child.isAlive()).isTrue();

            child.getOutputStream().close();

            assertThat(child.waitFor(20, TimeUnit.SECONDS)).isTrue();
        } finally {
            child.destroyForcibly();
        }
    }
}
