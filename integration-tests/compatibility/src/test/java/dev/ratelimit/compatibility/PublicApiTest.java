package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.KeyResolver;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.RateLimited;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublicApiTest {

    /** The manual tells users to implement these. They only call the other interfaces. */
    private static final Set<String> IMPLEMENTED_BY_APPLICATIONS =
            Set.of(KeyResolver.class.getName(), PlanResolver.class.getName());

    @Test
    void nothingBreaksAnApplicationWrittenForTheRelease(@TempDir Path directory) throws Exception {
        Path runtime = Path.of(RateLimited.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path release = ApiJar.fromSources(Path.of("release/api"), directory.resolve("release.jar"));
        Path current = ApiJar.fromClasses(runtime, directory.resolve("current.jar"));

        List<String> breaks = BreakingChanges.between(release, current, IMPLEMENTED_BY_APPLICATIONS);
        assertThat(IntendedBreaks.read().problems(IntendedBreaks.Kind.API, breaks))
                .as(
                        "changes that break the released API; see 'Checks against the last release' in docs/internals/formats.md")
                .isEmpty();
    }
}
