package dev.ratelimit.manual;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.mailer.Mail;
import io.quarkus.mailer.MockMailbox;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the recipes' code, all in one application, with the properties that their pages print. */
@QuarkusTest
@TestProfile(RecipesTest.FromThePages.class)
class RecipesTest {
    private static final List<String> RECIPES =
            List.of("public-api", "saas-plans", "logins", "llm-tokens", "fragile-upstream", "rolling-out", "incident");
    private static final List<String> POLICIES_ON_EVERY_PATH = List.of("login-name", "login");

    /** The pages are written for dev mode on port 8080. */
    public static class FromThePages implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            Map<String, String> properties = new HashMap<>();
            RECIPES.stream()
                    .flatMap(recipe -> blocks(recipe, "properties"))
                    .flatMap(block -> block.properties().entrySet().stream())
                    .forEach(line -> properties.put(
                            line.getKey().replace("%dev.", ""),
                            line.getValue().replace(":8080", ":${quarkus.http.test-port:8081}")));
            return properties;
        }

        static Stream<Block> blocks(String recipe, String language) {
            return Block.inLanguage(language).stream()
                    .filter(block -> block.page().endsWith("docs/recipes/" + recipe + ".md"));
        }
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @Inject
    RateLimitAdmin admin;

    @RestClient
    Geocoder geocoder;

    @Inject
    MockMailbox mailbox;

    @Inject
    Invoices invoices;

    @Inject
    DataSource database;

    @BeforeEach
    void refillAndKeepTheRecipesApart() {
        limits.resetAll();
        POLICIES_ON_EVERY_PATH.forEach(policy -> admin.change(policy, Map.of("mode", "disabled"), null));
    }

    private static RequestSpecification as(String user) {
        return as(user, user + "-secret");
    }

    private static RequestSpecification as(String user, String password) {
        return given().auth().preemptive().basic(user, password);
    }

    private static List<Integer> statuses(int count, Supplier<Response> request) {
        return Stream.generate(request).limit(count).map(Response::statusCode).toList();
    }

    private static long retryAfter(Response refusal) {
        assertThat(refusal.statusCode()).isEqualTo(429);
        return Long.parseLong(refusal.header("Retry-After"));
    }

    @Test
    void noTwoRecipesConfigureTheSamePolicy() {
        assertThat(RECIPES.stream()
                        .flatMap(recipe -> FromThePages.blocks(recipe, "properties")
                                .flatMap(block -> block.properties().keySet().stream())
                                .filter(name -> name.startsWith("quarkus.rate-limit.policies."))
                                .map(name -> name.split("\\.", -1)[3])
                                .distinct()))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    private static Response products(String apiKey) {
        return given().header("X-API-Key", apiKey).get("/products");
    }

    @Test
    void eachCustomerOfThePublicApiHasABucket() {
        assertThat(statuses(7, () -> products("demo-key-1"))).containsExactly(200, 200, 200, 200, 200, 429, 429);

        Response other = products("demo-key-2");
        assertThat(other.statusCode()).isEqualTo(200);
        assertThat(other.header("RateLimit-Policy")).isEqualTo("\"public-api\";q=5;w=300");
        assertThat(other.header("RateLimit")).isEqualTo("\"public-api\";r=4;t=60");
        assertThat(other.header("X-RateLimit-Remaining")).isEqualTo("4");
    }

    @Test
    void inventedApiKeysShareTheBucketOfTheirAddress() {
        assertThat(Stream.of("a", "b", "c", "d", "e", "f")
                        .map(key -> products(key).statusCode()))
                .containsExactly(200, 200, 200, 200, 200, 429);

        given().get("/products").then().statusCode(429);
        given().header("X-Forwarded-For", "203.0.113.7").get("/products").then().statusCode(200);
    }

    @Test
    void theUsageEndpointShowsThePlanItsRenewalAndATopUp() {
        as("bob").get("/saas/report").then().statusCode(200);
        as("bob").post("/saas/top-ups/bob/order-7").then().statusCode(403);
        assertThat(statuses(2, () -> as("till").post("/saas/top-ups/bob/order-7")))
                .containsOnly(204);

        JsonPath pro = as("bob").get("/saas/usage").jsonPath();
        assertThat(pro.getString("plan")).isEqualTo("pro");
        assertThat(pro.getMap("limits[1]"))
                .containsEntry("used", 1)
                .containsEntry("granted", 1000)
                .containsEntry("remaining", 10_999);
        assertThat(pro.getString("limits[1].periodStart")).endsWith("-15T09:00:00Z");
        assertThat(as("ann").get("/saas/usage").jsonPath().getInt("limits[1].remaining"))
                .isEqualTo(100);
    }

    @Test
    void aCustomerGetsOneMailAndAnInvoiceForThePeriod() throws SQLException {
        RateLimiter.Call bob = limiter.policy("saas").key("bob");
        bob.acquireAndAwait().settle(8000);
        await().untilAsserted(() -> assertThat(mailbox.getMailsSentTo("bob@example.com"))
                .map(Mail::getSubject)
                .containsExactly("You have used 80% of your plan"));

        limits.advance(Duration.ofSeconds(bob.peekAllAndAwait().limits().get(1).resetsInSeconds() + 60));
        invoices.recordLastPeriod();
        invoices.recordLastPeriod();

        try (Connection connection = database.getConnection();
                ResultSet row = connection.createStatement().executeQuery("SELECT sum(calls) FROM invoice")) {
            assertThat(row.next() ? row.getLong(1) : 0).isEqualTo(8000);
        }
    }

    @Test
    void aThirdCallAtOnceIsRefused() {
        RateLimiter.Call slot = limiter.policy("slots").key("bob");
        List<Permit> running = List.of(slot.acquireAndAwait(), slot.acquireAndAwait());

        assertThat(retryAfter(as("bob").get("/saas/report"))).isEqualTo(1);
        running.forEach(Permit::close);
    }

    @Test
    void theRecipesSqlIsTheOneThatRunsHere() {
        assertThat(FromThePages.blocks("saas-plans", "sql").map(Block::text))
                .containsExactly(Block.read(Path.of("src/main/resources/saas.sql")));
    }

    @Test
    void fiveWrongBasicPasswordsLockOutForFifteenMinutes() {
        POLICIES_ON_EVERY_PATH.forEach(admin::undo);
        assertThat(as("ann").get("/account").then().statusCode(200).extract().header("RateLimit-Policy"))
                .contains("\"login-name\";q=5", "\"login\";q=100");

        assertThat(statuses(6, () -> as("Ann", "wrong").get("/account"))).containsExactly(401, 401, 401, 401, 401, 429);

        await().untilAsserted(
                        () -> assertThat(retryAfter(as("ann").get("/account"))).isBetween(800L, 900L));
        as("bob").get("/account").then().statusCode(200);
    }

    private static Response logIn(String username, String password) {
        return given().formParams("username", username, "password", password).post("/session");
    }

    @Test
    void fiveWrongPasswordsToYourOwnMethodLockOutForFifteenMinutes() {
        assertThat(statuses(6, () -> logIn("ann", "ann-secret"))).containsOnly(200);

        assertThat(statuses(6, () -> logIn("Ann", "wrong"))).containsExactly(401, 401, 401, 401, 401, 429);

        await().untilAsserted(
                        () -> assertThat(retryAfter(logIn("ann", "ann-secret"))).isBetween(800L, 900L));
    }

    private static Response complete(String prompt) {
        return given().contentType("application/json").body(prompt).post("/llm");
    }

    private long llmTokensUsedToday() {
        return limiter.policy("llm")
                .address("127.0.0.1")
                .peekAllAndAwait()
                .limits()
                .get(1)
                .used();
    }

    @Test
    void aStreamIsChargedItsEstimateAndThenWhatItUsed() {
        Response stream = complete("{\"text\": \"one two three\", \"maxTokens\": 5000}");

        assertThat(stream.header("RateLimit")).containsPattern("\"llm/2\";r=995\\d{3};");
        assertThat(stream.asString()).contains("data:one", "data:two", "data:three");
        await().until(() -> llmTokensUsedToday() <= 3);
    }

    @Test
    void aPromptWithoutMaxTokensIsChargedTheDefaultAndThenWhatItUsed() {
        assertThat(complete("{\"text\": \"a b c\"}").header("RateLimit")).containsPattern("\"llm/2\";r=999\\d{3};");

        await().until(() -> llmTokensUsedToday() <= 3);
    }

    @Test
    void anEstimateAboveTheBurstNeverFits() {
        Response refusal = complete("{\"text\": \"a\", \"maxTokens\": 20001}");

        assertThat(refusal.statusCode()).isEqualTo(429);
        assertThat(refusal.header("Retry-After")).isNull();
    }

    @Test
    void callsToTheUpstreamAreSpreadOut() {
        long start = System.nanoTime();

        List<String> answers = Uni.join()
                .all(Collections.nCopies(4, geocoder.find("Oslo")))
                .andFailFast()
                .await()
                .atMost(Duration.ofSeconds(30));

        assertThat(answers).hasSize(4).allMatch(answer -> answer.startsWith("Oslo at "));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(590));
    }

    @Test
    void anUpstreamThatRefusesIsNotCalledUntilItsPauseIsOver() {
        given().get("/places?q=busy").then().statusCode(500);
        Response refused = given().get("/places?q=Oslo");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(11L, 30L);

        limits.advance(Duration.ofSeconds(30));
        assertThat(given().get("/places?q=Oslo").asString()).startsWith("Oslo at ");
    }

    @Test
    void aShadowPolicyCountsWhatItRefusesOnceItIsEnforced() {
        assertThat(statuses(8, () -> given().get("/search"))).containsOnly(200);

        List<String> printed = FromThePages.blocks("rolling-out", "text")
                .flatMap(block -> block.text().lines())
                .toList();
        assertThat(printed).hasSize(2);
        await().untilAsserted(() ->
                assertThat(given().get("/q/metrics").asString().lines()).containsAll(printed));

        admin.change("search", Map.of("mode", "enforce"), null);
        given().get("/search").then().statusCode(429);
    }

    /** With the content type that {@code curl -d} sends. */
    private static RequestSpecification operator() {
        return as("olga").basePath("/q/rate-limit").contentType("application/x-www-form-urlencoded");
    }

    @Test
    void anOperatorFindsBlocksAndReleasesAFlooder() {
        statuses(12, () -> given().get("/catalog"));
        JsonPath top = operator().get("policies/catalog/top").jsonPath();
        assertThat(top.getMap("[0]"))
                .containsEntry("caller", "127.0.0.1")
                .containsEntry("calls", 12)
                .containsEntry("refused", 7);
        String ownLimit = "policies/catalog/caller/limit?id=" + top.getString("[0].id");

        operator()
                .body("{\"limit\":\"blocked\",\"for\":\"1h\"}")
                .put(ownLimit)
                .then()
                .statusCode(200);
        assertThat(given().get("/catalog").then().statusCode(429).extract().header("Retry-After"))
                .isNull();

        operator()
                .body("{\"per-key\":\"2/h\",\"for\":\"30m\"}")
                .patch("policies/catalog")
                .then()
                .statusCode(200);
        operator().delete("policies/catalog/caller?address=127.0.0.1").then().statusCode(200);
        assertThat(operator().get("changes").jsonPath().getList("findAll { it.policy == 'catalog' }.to"))
                .containsExactlyInAnyOrder("blocked", "2/h");

        operator().delete("policies/catalog/change").then().statusCode(200);
        operator().delete(ownLimit).then().statusCode(200);
        assertThat(statuses(6, () -> given().get("/catalog"))).containsExactly(200, 200, 200, 200, 200, 429);
    }

    @Test
    void beansPickTheKeyAndThePlanAndTheMapperAnswers() {
        assertThat(Stream.of("acme", "acme", "other", "other")
                        .map(tenant ->
                                given().get("/shop/billed?tenant=" + tenant).asString()))
                .containsExactly("", "", "", "Slow down: billed");
    }
}
