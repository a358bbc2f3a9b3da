package dev.ratelimit.operations;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimiter;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.path.json.JsonPath;
import jakarta.inject.Inject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class MetricsTest extends Shop {
    private static final String DECISIONS = "ratelimit_decisions_total";

    private static double growth(Runnable calls, String name, String... labels) {
        double before = metric(name, labels);
        calls.run();
        return metric(name, labels) - before;
    }

    @ParameterizedTest
    @CsvSource({
        "orders, enforce, admitted, all, 3",
        "orders, enforce, refused, per-key, 1",
        "orders, enforce, refused, global, 1",
        "trial, shadow, admitted, all, 1",
        "trial, shadow, delayed, all, 1",
        "trial, shadow, refused, per-key, 3"
    })
    void decisionsAreCountedByPolicyBucketAndOutcome(
            String policy, String mode, String outcome, String bucket, int count) {
        Runnable calls =
                () -> assertThat(order("ann", "ann", "ann", "bob", "cyd")).containsExactly(200, 200, 429, 200, 429);
        assertThat(growth(
                        calls, DECISIONS, "policy=" + policy, "mode=" + mode, "outcome=" + outcome, "bucket=" + bucket))
                .isEqualTo(count);
    }

    @Test
    void fairUseCountsRefusalsByTier() {
        Runnable calls = () -> IntStream.range(0, 10).forEach(i -> given().get("/fair"));

        assertThat(growth(calls, "ratelimit_fair_refusals_total", "policy=fair", "tier=heavy"))
                .isOne();
        assertThat(metric("ratelimit_fair_refusals_total", "policy=fair", "tier=above-usual"))
                .isZero();
    }

    @Test
    void callsWithoutTheirKeyAreCounted() {
        Runnable calls = () -> {
            order("ann");
            IntStream.range(0, 4).forEach(i -> given().get("/orders"));
        };

        assertThat(growth(calls, "ratelimit_missing_keys_total", "policy=orders"))
                .isEqualTo(4);
    }

    @Test
    void overageAndGrantsAreCountedInTokens() {
        RateLimiter.Call customer = limiter.policy("sold").key("ann");

        assertThat(growth(
                        () -> List.of(1, 2).forEach(repeat -> customer.grantAndAwait(2, "order-7")),
                        "ratelimit_quota_granted_total",
                        "policy=sold"))
                .isEqualTo(2);
        assertThat(growth(
                        () -> List.of(4, 3).forEach(cost -> customer.cost(cost).acquireAndAwait()),
                        "ratelimit_quota_overage_total",
                        "policy=sold"))
                .isEqualTo(2);
    }

    @Test
    void aLockoutIsCountedOnce() {
        Runnable calls = () -> IntStream.range(0, 4).forEach(i -> given().get("/locking"));

        assertThat(growth(calls, "ratelimit_lockouts_total", "policy=locking", "mode=enforce"))
                .isOne();
    }

    @Test
    void noCallerAndNoDisabledPolicyIsALabel() {
        order("secret-key", "secret-key", "secret-key");
        given().get("/free").then().statusCode(200);
        assertThat(scrape()).contains(DECISIONS).doesNotContain("secret-key", "policy=\"off\"");
    }

    @Test
    void queuesShowTheirDepthAndWaits() {
        assertThat(growth(this::waitInLine, "ratelimit_queue_wait_seconds_sum", "policy=line"))
                .isBetween(3500.0, 3700.0);
        assertThat(metric("ratelimit_queue_depth", "policy=line")).isZero();
    }

    @Test
    void keysAndEvictionsFollowTheStore() {
        order("ann");
        assertThat(metric("ratelimit_store_keys")).as("one for each policy").isEqualTo(2);
        assertThat(metric("ratelimit_cluster_nodes")).isOne();

        Runnable flood = () -> IntStream.range(0, 100).forEach(i -> {
            limiter.policy("admin").key("10.0.0." + i).acquireAndAwait();
        });
        assertThat(growth(flood, "ratelimit_store_evictions_total")).isGreaterThan(40);
    }

    @Inject
    RateLimiter limiter;

    @Test
    void theDashboardAndTheAlertsAskOnlyForSeriesAndLabelsThatExistAndTheManualListsEachMeter() throws IOException {
        JsonPath dashboard = JsonPath.from(new File("../../docs/reference/grafana.json"));
        List<String> queries = new ArrayList<>(dashboard.getList("panels.targets.flatten().expr"));
        assertThat(queries).hasSizeGreaterThan(8);
        List<String> alerts = found("(?<=expr: ).*", Files.readString(Path.of("../../docs/operations/alerts.yaml")));
        assertThat(alerts).hasSizeGreaterThan(5);
        queries.addAll(alerts);
        String scraped = scrape();
        for (String query : queries) {
            List<String> names = found("ratelimit_\\w+", query);
            assertThat(names).as(query).isNotEmpty().allSatisfy(name -> {
                String series = scraped.lines()
                        .filter(line -> line.matches(name + "[{ ].*"))
                        .collect(Collectors.joining());
                assertThat(series).as(name).isNotEmpty();
                // Prometheus adds job and instance itself.
                assertThat(found("\\w+(?==~?\")|(?<=by \\(|, )\\w+(?=[,)])", query))
                        .filteredOn(label -> !label.matches("job|instance"))
                        .allMatch(label -> series.contains(label + "=\""));
                assertThat(found("(?<==)\"\\w+\"", query)).allMatch(series::contains);
            });
        }
        assertThat(Files.readString(Path.of("../../docs/reference/metrics.md")))
                .contains(found("(?<=# TYPE )ratelimit_\\w+", scraped).stream()
                        .map(name ->
                                name.replaceAll("(_seconds|_total|_max)+$", "").replace('_', '.'))
                        .toList());
    }

    private static List<String> found(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    @Test
    void healthNamesTheStoreAndStaysOutOfLiveness() {
        assertThat(given().get("/q/health/ready").jsonPath().getMap("checks.find { it.name == 'Rate limits' }.data"))
                .isEqualTo(Map.of("store", "local", "state", "available", "nodes", 1));
        assertThat(given().get("/q/health/live").asString()).contains("UP").doesNotContain("Rate limits");
    }
}
