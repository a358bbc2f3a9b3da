package dev.ratelimit.firstrun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a new user does first, with Maven in a folder of their own. */
class FirstRunIT {

    @TempDir
    Path directory;

    @BeforeAll
    static void install() throws IOException {
        Project.installExtension();
    }

    @Test
    void gettingStartedEndsWithA429OnTwoNodes() throws Exception {
        Project project = new Project(directory);
        project.write("pom.xml", fromGettingStarted("xml"));
        project.write("src/main/java/org/acme/HelloResource.java", fromGettingStarted("java"));
        project.write("src/main/resources/application.properties", fromGettingStarted("properties"));

        assertThat(project.build("package")).as(project.log()).isTrue();
        assertTwoNodesShareALimitOfThree("target/quarkus-app/quarkus-run.jar", "/hello");
        assertThat(directory.resolve("target/quarkus-app/quarkus-app-dependencies.txt"))
                .content()
                .as("the application's libraries, which include no optional ones")
                .contains("quarkus-rate-limit")
                .doesNotContain("grpc", "graphql", "reactive-routes", "websockets", "quarkus-rate-limit-dev");
    }

    @Test
    void aCopyOfTheExampleFormsAClusterAsAnUberJar() throws Exception {
        Project project = Project.copyOfExample(directory);

        assertThat(project.build(
                        "package", "-Dquarkus.package.jar.type=uber-jar", "-Dquarkus.package.output-name=shop"))
                .as(project.log())
                .isTrue();
        assertTwoNodesShareALimitOfThree("target/shop-runner.jar", "/report");
    }

    @Test
    void aCopyOfTheExampleRunsInDevMode() throws Exception {
        Project project = Project.copyOfExample(directory);
        int port = Cluster.freePorts(1).get(0);
        String server = "http://127.0.0.1:" + port;

        Process maven = project.start(
                "quarkus:dev", "-Ddebug=false", "-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port=" + port);
        try {
            await().atMost(Duration.ofMinutes(10))
                    .until(() -> !maven.isAlive() || project.log().contains("Installed features"));

            assertThat(statuses(turn -> URI.create(server + "/report")))
                    .as(project.log())
                    .containsExactly(200, 200, 200, 429);
            assertThat(statuses(turn -> URI.create(server + "/q/dev-ui/quarkus-rate-limit/qwc-rate-limit-policies.js")))
                    .containsOnly(200);
        } finally {
            Project.stop(maven);
        }
    }

    @Test
    void anotherMinorVersionOfInfinispanStopsTheBuild() throws Exception {
        Project project = Project.copyOfExample(directory);
        project.edit("pom.xml", "</dependencies>\n\n  <build>", """
                  <dependency>
                    <groupId>org.infinispan</groupId>
                    <artifactId>infinispan-core</artifactId>
                    <version>16.1.4</version>
                  </dependency>
                </dependencies>
                <build>""");

        assertThat(project.build("package")).isFalse();
        assertThat(project.log()).contains("needs Infinispan 16.0.x, but this application has infinispan-core 16.1.4.");
    }

    private void assertTwoNodesShareALimitOfThree(String jar, String path) throws Exception {
        List<NodeSpec> nodes = Collections.nCopies(2, NodeSpec.standard().withPatientStore());
        try (Cluster cluster = Cluster.start(directory.resolve(jar), directory.resolve("nodes"), nodes)) {
            assertThat(statuses(turn -> cluster.node(turn).uri(path))).containsExactly(200, 200, 200, 429);
            assertThat(cluster.nodes())
                    .allSatisfy(node -> assertThat(node.log()).doesNotContain("WARN", "ERROR"));
        }
    }

    private static List<Integer> statuses(IntFunction<URI> uri) {
        try (Load load = new Load()) {
            return load.inTurn(4, turn -> new Request("user", uri.apply(turn), Map.of())).all().stream()
                    .map(Call::status)
                    .toList();
        }
    }

    /** All of the page's blocks in that language. */
    private static String fromGettingStarted(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/getting-started.md")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
    }
}
