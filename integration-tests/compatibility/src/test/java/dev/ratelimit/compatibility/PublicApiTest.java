package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublicApiTest {

    @Test
    void nothingBreaksAnApplicationWrittenForTheRelease(@TempDir Path directory) throws Exception {
        Path runtime = Path.of(RateLimited.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path release = ApiJar.fromSources(Path.of("release/api"), directory.resolve("release.jar"));
        Path current = ApiJar.fromClasses(runtime, directory.resolve("current.jar"));

        assertThat(BreakingChanges.between(release, current))
                .as("changes that break the released API; see Compatibility in docs/internals/formats.md")
                .isEmpty();
    }
}
