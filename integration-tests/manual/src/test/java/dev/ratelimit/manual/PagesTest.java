package dev.ratelimit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Mode;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.source.yaml.YamlConfigSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual's pages to the code. */
class PagesTest {
    private static final List<String> SOURCES = Stream.of("src", "../entry-points/src/main")
            .flatMap(directory -> Block.files(Path.of(directory), ".java").stream())
            .map(Block::read)
            .map(PagesTest::bare)
            .toList();

    /** The first-run module builds the getting-started page's application. */
    static List<Block> java() {
        return Block.inLanguage("java").stream()
                .filter(block -> !block.page().endsWith("getting-started.md"))
                .toList();
    }

    static List<Block> properties() {
        return Block.inLanguage("properties");
    }

    private static String bare(String code) {
        return code.replaceAll("(?m)\\s//.*$|@Override|\\s", "");
    }

    private static Settings read(ConfigSource... sources) {
        return Settings.read(new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .addDiscoveredInterceptors()
                .withProfile("prod")
                .withSources(sources)
                .build());
    }

    private static Map<String, String> manifest(String kind) {
        return Block.inLanguage("yaml").stream()
                .map(block -> new YamlConfigSource("page", block.text()).getProperties())
                .filter(manifest -> kind.equals(manifest.get("kind")))
                .findFirst()
                .orElseThrow();
    }

    /** An example may leave code out where it has three dots or an empty line. */
    @ParameterizedTest
    @MethodSource("java")
    void eachJavaExampleIsPartOfAFileThatTheBuildCompiles(Block example) {
        String parts = Stream.of(example.text().split("\\.\\.\\.|\\n\\n"))
                .map(part -> Pattern.quote(bare(part)))
                .collect(Collectors.joining(".*"));
        assertThat(SOURCES.stream().anyMatch(Pattern.compile(parts).asPredicate()))
                .as(example.text())
                .isTrue();
    }

    @ParameterizedTest
    @MethodSource("properties")
    void eachPropertiesExampleIsAccepted(Block example) {
        assertThat(read(new PropertiesConfigSource(example.properties(), "page", 250))
                        .enabled())
                .isTrue();
    }

    @Test
    void thePodsEnvironmentJoinsTheServiceInShadowMode() {
        Map<String, String> service = manifest("Service");
        Map<String, String> pods = manifest("StatefulSet");
        Map<String, String> environment = new HashMap<>();
        pods.forEach((path, name) -> {
            if (path.matches(".*\\.env\\[\\d+]\\.name")) {
                environment.put(name, pods.getOrDefault(path.replaceFirst("name$", "value"), "10.0.0.2"));
            }
        });

        Settings settings = read(
                new EnvConfigSource(environment, 300),
                new PropertiesConfigSource(
                        Map.of("quarkus.rate-limit.policies.public-api.per-key", "10/s"), "file", 250));

        assertThat(settings.cluster().members().get(0).getHostString()).isEqualTo(service.get("metadata.name"));
        assertThat(String.valueOf(settings.cluster().port())).isEqualTo(service.get("spec.ports[0].port"));
        assertThat(environment)
                .containsKey("quarkus.tls." + settings.cluster().tlsConfigurationName() + ".trust-store.pem.certs");
        assertThat(String.valueOf(settings.cluster().expectedNodes())).isEqualTo(pods.get("spec.replicas"));
        assertThat(pods.get("spec.template.spec.containers[0].volumeMounts[1].mountPath"))
                .isEqualTo(environment.get("QUARKUS_RATE_LIMIT_STORE_DIRECTORY"));
        assertThat(settings.policies().get("public-api").mode()).isEqualTo(Mode.SHADOW);
    }

    /** An API server accepts a selector that matches no pod. */
    @Test
    void everySelectorMatchesThePods() {
        Map<String, String> pods = manifest("StatefulSet");
        String spread = "spec.template.spec.topologySpreadConstraints";

        assertThat(Stream.of(
                        manifest("Service").get("spec.selector.app"),
                        manifest("PodDisruptionBudget").get("spec.selector.matchLabels.app"),
                        pods.get(spread + "[0].labelSelector.matchLabels.app"),
                        pods.get(spread + "[1].labelSelector.matchLabels.app")))
                .doesNotContainNull()
                .containsOnly(pods.get("spec.template.metadata.labels.app"));
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        for (Path page : Block.pages()) {
            Pattern.compile("]\\(([^):#]*)(?:#([^)]+))?\\)")
                    .matcher(Block.read(page))
                    .results()
                    .forEach(link -> {
                        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                        assertThat(target).as(page + link.group()).exists();
                        if (link.group(2) != null) {
                            assertThat(Block.read(target)
                                            .lines()
                                            .filter(line -> line.startsWith("#"))
                                            .map(line -> line.replaceAll("^#+ |[^\\w -]", "")
                                                    .toLowerCase(Locale.ROOT)
                                                    .replace(' ', '-')))
                                    .contains(link.group(2));
                        }
                    });
        }
    }
}
