package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;

/** Builds this module's application as it was in the last release, from the git history. Nothing is installed. */
final class Release {

    private static final Path ROOT = Path.of("../..");
    private static final Path COMMIT = Path.of("../compatibility/release/commit.txt");
    private static final String MODULE = "integration-tests/faults";
    private static final int MINUTES_PER_COMMAND = 10;

    private Release() {}

    /** Returns the application's {@code quarkus-run.jar}. A finished build is used again until {@code mvn clean}. */
    static Path build() throws IOException, InterruptedException {
        String commit = Files.readString(COMMIT).strip();
        Path checkout = Path.of("target", "release-" + commit).toAbsolutePath();
        Path finished = checkout.resolve("finished");
        if (!Files.exists(finished)) {
            Path archive = Files.createDirectories(checkout).resolve("sources.tar");
            run(ROOT, "git", "archive", "--output=" + archive, commit);
            run(checkout, "tar", "-xf", archive.toString());
            // The application gets the same dependencies as the current one, so that both can use a server.
            Files.copy(
                    Path.of("pom.xml"),
                    checkout.resolve(MODULE).resolve("pom.xml"),
                    StandardCopyOption.REPLACE_EXISTING);
            run(
                    checkout,
                    Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
                    "--batch-mode",
                    "package",
                    "--projects=" + MODULE,
                    "--also-make",
                    "-Dmaven.test.skip");
            Files.createFile(finished);
        }
        return checkout.resolve(MODULE).resolve(Rig.APPLICATION);
    }

    private static void run(Path directory, String... command) throws IOException, InterruptedException {
        Path log = Path.of("target/release-build.log");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(MINUTES_PER_COMMAND, TimeUnit.MINUTES) && process.exitValue() == 0)
                    .withFailMessage("%s failed:%n%s", String.join(" ", command), Files.readString(log))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
    }
}
