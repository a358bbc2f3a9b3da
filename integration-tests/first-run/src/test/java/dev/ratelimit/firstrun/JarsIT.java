package dev.ratelimit.firstrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a user's IDE and Quarkus's tools read from the extension's jars. */
class JarsIT {

    @ParameterizedTest
    @CsvSource(textBlock = """
            runtime,     quarkus-rate-limit,            dev/ratelimit/RateLimited
            runtime/dev, quarkus-rate-limit-dev,        dev/ratelimit/runtime/devui/Simulator
            deployment,  quarkus-rate-limit-deployment, dev/ratelimit/deployment/NamedClient
            """)
    void eachModuleHasSourcesAndJavadoc(String module, String artifact, String type) throws IOException {
        String name = Path.of(type).getFileName().toString();

        assertThat(read(Project.built(module, artifact, "-sources.jar"), type + ".java"))
                .contains(name);
        assertThat(read(Project.built(module, artifact, "-javadoc.jar"), type + ".html"))
                .contains(name);
    }

    @Test
    void theExtensionDescribesItself() throws IOException {
        assertThat(read(Project.built("runtime", "quarkus-rate-limit", ".jar"), "META-INF/quarkus-extension.yaml"))
                .contains("name: \"Rate Limit\"", "description:", "short-name:", "keywords:", "categories:", "status:")
                .contains(
                        "- \"quarkus.rate-limit.\"",
                        "requires-quarkus-core: \"[3.33,4)\"",
                        "minimum-java-version: \"17\"");
    }

    private static String read(Path jar, String entry) throws IOException {
        try (FileSystem files = FileSystems.newFileSystem(jar)) {
            return Files.readString(files.getPath(entry));
        }
    }
}
