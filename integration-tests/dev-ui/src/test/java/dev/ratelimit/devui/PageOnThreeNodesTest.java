package dev.ratelimit.devui;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.NodeSpec;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The page of the example, on three JVMs that are killed one by one. */
@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class PageOnThreeNodesTest {

    private static final NodeSpec NODE =
            NodeSpec.standard().withProperty("quarkus.security.users.embedded.users.operator", "secret");

    @Test
    void aLostNodeAndStaleFiguresAreShownAsSuch() throws Exception {
        try (Cluster cluster = Cluster.start(
                        Path.of("../example/target/quarkus-app/quarkus-run.jar"),
                        Path.of("target/nodes"),
                        Collections.nCopies(3, NODE));
                Browser browser = new Browser()) {
            IntStream.range(0, 9)
                    .forEach(turn -> given().header("X-API-Key", "a-key-that-ends-in-7f3a")
                            .get(cluster.node(turn).uri("/report")));
            browser.visit(cluster.node(0)
                    .uri("/q/rate-limit#/policies/report")
                    .toString()
                    .replace("//", "//operator:secret@"));
            browser.sees("#callers", "****7f3a 9 6");
            browser.sees("#nodes", " (" + cluster.member(2) + "): up");

            cluster.node(2).kill();
            browser.sees("#nodes", " (" + cluster.member(2) + "): lost since ");

            cluster.node(0).kill();
            browser.sees("#stale", "These figures are", " s old.", "The application does not answer.");
            assertThat(browser.evaluate("getComputedStyle(document.querySelector('#chart')).opacity"))
                    .isEqualTo("0.5");
        }
    }
}
