package dev.ratelimit.firstrun;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A user's Maven project, outside this repository. It finds the extension in a repository under {@code target}, so the
 * tests install nothing in the real local repository, and only read from that one.
 */
record Project(Path directory) {
    private static final Path ROOT = Path.of("../..");
    private static final Path REPOSITORY = Path.of("target/repository").toAbsolutePath();
    private static final String VERSION = System.getProperty("extension.version");

    static void installExtension() throws IOException {
        install(ROOT.resolve("pom.xml"), "quarkus-rate-limit-parent", ".pom");
        installModule("runtime", "quarkus-rate-limit");
        installModule("runtime/dev", "quarkus-rate-limit-dev");
        installModule("deployment", "quarkus-rate-limit-deployment");
    }

    /** A file that this repository's build has made. */
    static Path built(String module, String artifact, String ending) {
        return ROOT.resolve(module).resolve("target/" + artifact + "-" + VERSION + ending);
    }

    static Project copyOfExample(Path directory) throws IOException {
        Path example = ROOT.resolve("integration-tests/example");
        Project project = new Project(directory);
        try (Stream<Path> sources = Files.walk(example.resolve("src")).filter(Files::isRegularFile)) {
            for (Path file : Stream.concat(sources, Stream.of(example.resolve("pom.xml")))
                    .toList()) {
                project.write(example.relativize(file).toString(), Files.readString(file));
            }
        }
        return project;
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        Files.writeString(directory.resolve(file), text);
    }

    void edit(String file, String text, String replacement) throws IOException {
        String before = Files.readString(directory.resolve(file));
        assertThat(before).contains(text);
        write(file, before.replace(text, replacement));
    }

    /** Runs Maven to its end, and says whether it succeeded. */
    boolean build(String... arguments) throws IOException, InterruptedException {
        Process maven = start(arguments);
        try {
            return maven.waitFor(10, TimeUnit.MINUTES) && maven.exitValue() == 0;
        } finally {
            stop(maven);
        }
    }

    Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "sh",
                System.getProperty("user.maven") + "/bin/mvn",
                "-B",
                "-Dmaven.repo.local=" + REPOSITORY,
                "-Dmaven.repo.local.tail=" + System.getProperty("user.repository"),
                "-Dquarkus.analytics.disabled=true"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("maven.log").toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=256m");
        return builder.start();
    }

    /** Dev mode runs the application in a process of its own. */
    static void stop(Process maven) {
        maven.descendants().forEach(ProcessHandle::destroyForcibly);
        maven.destroyForcibly().onExit().join();
    }

    String log() throws IOException {
        return Files.readString(directory.resolve("maven.log"));
    }

    private static void installModule(String module, String artifact) throws IOException {
        install(ROOT.resolve(module).resolve("pom.xml"), artifact, ".pom");
        install(built(module, artifact, ".jar"), artifact, ".jar");
    }

    private static void install(Path file, String artifact, String ending) throws IOException {
        Path folder = Files.createDirectories(REPOSITORY.resolve(Path.of("dev/ratelimit", artifact, VERSION)));
        Files.copy(file, folder.resolve(artifact + "-" + VERSION + ending), REPLACE_EXISTING);
    }
}
