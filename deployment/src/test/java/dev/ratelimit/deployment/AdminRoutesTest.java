package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hamcrest.Matchers.nullValue;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the routes do, on one node. */
class AdminRoutesTest {
    private static final String SECRET = "sk-0123456789abcdef";

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            .api.per-key=3/h
            .api.key=header:X-API-Key
            .api.overrides.partner.keys=partner
            .api.overrides.partner.limit=9/h
            .pair.key=header:X-API-Key, ip
            .pair.per-key=2/h
            .open.global=100/h
            .billed.key=user
            .billed.per-key=1/h, 5000/d, 900 per calendar month
            .billed.lockout=3h
            .spare.global=1/h
            .spare.mode=disabled
            quarkus.rate-limit.admin.role=olga
            quarkus.http.auth.basic=true
            """);

    @Path("/")
    public static class Api {
        @GET
        @Path("api")
        @RateLimited("api")
        public void api() {}

        @GET
        @Path("pair")
        @RateLimited("pair")
        public void pair() {}

        @GET
        @Path("open")
        @RateLimited("open")
        public void open() {}

        @GET
        @Path("spare")
        @RateLimited("spare")
        public void spare() {}
    }

    @Singleton
    public static class Audit {
        final List<String> changes = new CopyOnWriteArrayList<>();

        void record(@Observes RateLimitChange change) {
            changes.add(change.by() + ": " + change.property() + " " + change.oldValue() + " > " + change.newValue());
        }
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimitAdmin admin;

    @Inject
    Audit audit;

    @Inject
    RateLimiter limiter;

    @BeforeEach
    void reset() {
        limits.resetAll();
        limits.advance(Duration.ofMinutes(1));
        audit.changes.clear();
    }

    /** As curl sends it, which calls any body a form. */
    private static Response send(String method, String path, String body) {
        return given().auth()
                .preemptive()
                .basic("olga", "right")
                .contentType("application/x-www-form-urlencoded")
                .body(body.replace('\'', '"'))
                .request(method, "/q/rate-limit/policies" + path);
    }

    private static JsonPath ok(String method, String path, String body) {
        return send(method, path, body).then().statusCode(200).extract().jsonPath();
    }

    private static List<Integer> calls(int count, String key) {
        return Apps.statuses(count, i -> given().header("X-API-Key", key), "/api");
    }

    @Test
    void aChangeForAWhileIsShownAndAnnouncedAndEndsByItself() {
        JsonPath changed = ok("PATCH", "/api", "{'per-key':' 1 / H ','for':'30m'}");

        assertThat(changed.getMap("change.per-key"))
                .contains(Map.entry("from", "3/h"), Map.entry("to", "1/h"), Map.entry("by", "olga"));
        assertThat(calls(2, "ann")).containsExactly(204, 429);
        assertThat(audit.changes).containsExactly("olga: per-key 3/h > 1/h");

        limits.advance(Duration.ofMinutes(30));
        assertThat(ok("GET", "", "").getMap("[0]"))
                .containsEntry("per-key", "3/h")
                .doesNotContainKey("change");
        assertThat(calls(4, "bob")).containsExactly(204, 204, 204, 429);
    }

    @Test
    void modeAndGlobalChangeAndAreUndoneTogetherOrSingly() {
        ok("PATCH", "/api", "{'mode':'shadow','global':'1/h'}");
        assertThat(calls(2, "ann")).containsOnly(204);

        ok("DELETE", "/api/change?property=mode", "");
        assertThat(calls(1, "bob")).containsOnly(429);

        ok("DELETE", "/api/change", "");
        assertThat(calls(1, "bob")).containsOnly(204);
    }

    @Test
    void aFlooderIsFoundWithoutItsSecretAndBlockedById() {
        long refused = ok("GET", "/api", "").getLong("refused");
        calls(5, SECRET);
        calls(1, "ann");
        JsonPath top = ok("GET", "/api/top", "");
        assertThat(top.getMap("[0]"))
                .contains(
                        Map.entry("caller", "header:x-api-key ****cdef"),
                        Map.entry("calls", 5),
                        Map.entry("refused", 2));
        assertThat(ok("GET", "/api", "").getLong("refused")).isEqualTo(refused + 2);
        String id = "?id=" + top.getString("[0].id");

        ok("PUT", "/api/caller/limit" + id, "{'limit':'blocked'}");
        ok("DELETE", "/api/caller" + id, "");
        assertThat(calls(1, SECRET)).containsOnly(429);
        assertThat(ok("GET", "/api/caller?key=" + SECRET, "").getString("own-limit.to"))
                .isEqualTo("blocked");

        ok("DELETE", "/api/caller/limit" + id, "");
        assertThat(calls(4, SECRET)).containsExactly(204, 204, 204, 429);
    }

    @Test
    void aPolicyThatStartedDisabledCanBeEnforced() {
        assertThat(Apps.statuses(2, "/spare")).containsOnly(204);

        ok("PATCH", "/spare", "{'mode':'enforce'}");

        assertThat(Apps.statuses(2, "/spare")).containsExactly(204, 429);
    }

    @Test
    void anOwnLimitComesBeforeAnOverride() {
        calls(2, "partner");
        assertThat(ok("GET", "/api/caller?key=partner", "").getInt("available")).isEqualTo(7);

        ok("PUT", "/api/caller/limit?key=partner", "{'limit':'unlimited','for':'1h'}");

        assertThat(calls(12, "partner")).containsOnly(204);
    }

    @Test
    void callersAreNamedBySeveralPartsOrByAddress() {
        given().header("X-API-Key", "ann").get("/pair");
        given().get("/api");

        assertThat(ok("GET", "/pair/caller?key=ann&key=127.0.0.1", "").getInt("available"))
                .isOne();
        assertThat(ok("GET", "/api/caller?address=127.0.0.1", "").getInt("available"))
                .isEqualTo(2);
    }

    @Test
    void aCallerCanBeFoundAndBlockedUnderAGlobalLimitAlone() {
        given().get("/open");
        assertThat(ok("GET", "/open/top", "").getList("caller")).containsExactly("127.0.0.1");

        ok("PUT", "/open/caller/limit?address=127.0.0.1", "{'limit':'blocked'}");

        given().get("/open").then().statusCode(429).header("Retry-After", nullValue());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            PATCH  | /api                      | {'per-key':'fast'}               | 400 | per-key
            PATCH  | /api                      | {'per-key':'1/s','mode':'loud'}  | 400 | mode
            PATCH  | /api                      | {'per-key':'1/s','for':'soon'}   | 400 | for
            PATCH  | /api                      | {'per-key':'1/s','for':'0s'}     | 400 | for
            PATCH  | /api                      | {'perKey':'1/s'}                 | 400 | perKey: There is no such field
            PATCH  | /api                      | {'per-key':5}                    | 400 | in quotes
            PATCH  | /api                      | {'per-key':'50%'}                | 400 | per-key
            PATCH  | /api                      | {}                               | 400 | nothing to change
            PATCH  | /api                      | {'per-key'                       | 400 | not valid JSON
            PATCH  | /api                      | []                               | 400 | JSON object
            PATCH  | /apy                      | {'per-key':'1/s'}                | 404 | no policy 'apy'
            POST   | /api                      | {'per-key':'1/s'}                | 405 | GET, PATCH
            PUT    | /api/caller/limit         | {'limit':'blocked'}              | 400 | Name one caller
            PUT    | /api/caller/limit?key=a   | {'for':'1h'}                     | 400 | limit: It is missing
            PUT    | /api/caller/limit?key=    | {'limit':'blocked'}              | 400 | key: It is empty
            PUT    | /api/caller/limit?user=a  | {'limit':'blocked'}              | 400 | user: There is no such parameter
            PUT    | /pair/caller/limit?key=a  | {'limit':'blocked'}              | 400 | 2 part(s)
            GET    | /api/caller?address=host  | ""                               | 400 | Not an IP address
            GET    | /api/caller?id=12         | ""                               | 400 | 32 hexadecimal digits
            DELETE | /api/caller?id=00000000000000000000000000000000 | ""         | 404 | No busy caller
            """)
    void badInputNamesItsCauseAndChangesNothing(String method, String path, String body, int status, String cause) {
        Response problem = send(method, path, body);

        problem.then().statusCode(status).contentType("application/problem+json");
        assertThat(problem.<String>path("detail")).contains(cause);
        assertThat(audit.changes).isEmpty();
    }

    @Test
    void anOversizedBodyIsRefused() {
        Response problem = send("PATCH", "/api", "{'per-key':'1/s" + " ".repeat(100_000) + "'}");

        assertThat(problem.statusCode()).isEqualTo(413);
        assertThat(problem.<String>path("detail")).contains("4096 bytes");
        assertThat(admin.changes()).isEmpty();
    }

    @Test
    void ownLimitsHaveAMaximumCount() {
        IntStream.range(0, 1000).forEach(i -> admin.byKey("api", "caller" + i).limit("blocked", null));

        send("PUT", "/api/caller/limit?key=ann", "{'limit':'blocked'}").then().statusCode(409);
        ok("PUT", "/api/caller/limit?key=caller7", "{'limit':'1/s'}");
        assertThat(admin.changes()).hasSize(1000);
        assertThat(audit.changes.get(0)).isEqualTo("the application: limit none > blocked");
    }

    @Test
    void aBlockLiesOnTopOfALastingLimitAndEachIsUndoneByItsId() {
        String lasting =
                ok("PUT", "/api/caller/limit?key=ann", "{'limit':'1/h'}").getString("own-limit.id");
        ok("PUT", "/api/caller/limit?key=ann", "{'limit':'blocked','for':'5s'}");
        assertThat(calls(1, "ann")).containsExactly(429);
        limits.advance(Duration.ofSeconds(5));
        assertThat(calls(2, "ann")).containsExactly(204, 429);

        String block = ok("PUT", "/api/caller/limit?key=ann", "{'limit':'blocked','for':'1h'}")
                .getString("own-limit.id");
        admin.undoChange(block);
        assertThat(admin.changes()).map(RateLimitChange::id).containsExactly(lasting);
        given().auth()
                .preemptive()
                .basic("olga", "right")
                .delete("/q/rate-limit/changes/" + block)
                .then()
                .statusCode(404);
        given().auth()
                .preemptive()
                .basic("olga", "right")
                .delete("/q/rate-limit/changes/" + lasting)
                .then()
                .statusCode(200);
        assertThat(admin.changes()).isEmpty();
    }

    @Test
    void aNewLimitReplacesOnlyTheNearestOfItsKind() {
        assertThat(ok("PATCH", "/api", "{'per-key':'20/s, 5000/d, 9000 per calendar month','replace':true}")
                        .getString("per-key"))
                .isEqualTo("20/s, 5000/d, 9000 per calendar month");
        assertThat(ok("PATCH", "/api", "{'per-key':'1/s'}").getString("per-key"))
                .isEqualTo("1/s, 5000/d, 9000 per calendar month");
        assertThat(ok("PATCH", "/api", "{'per-key':'7 per calendar day'}").getString("per-key"))
                .isEqualTo("1/s, 5000/d, 7 per calendar day");
        assertThat(ok("PUT", "/api/caller/limit?key=ann", "{'limit':'9/h'}").getString("limit"))
                .isEqualTo("1/s, 9/h, 7 per calendar day");
        assertThat(ok("POST", "/api/caller/grant?key=ann", "{'tokens':500}").getInt("limits[2].remaining"))
                .isEqualTo(507);
        assertThat(ok("PATCH", "/api", "{'per-key':'1/s','replace':true}").getString("per-key"))
                .isEqualTo("1/s");
        send("POST", "/api/caller/grant?key=ann", "{'tokens':500}").then().statusCode(409);
    }

    @Test
    void theHistoryHasTheLastHourInSlots() {
        limits.advance(Duration.ofHours(1));
        calls(5, "ann");

        JsonPath history = ok("GET", "/api/history", "");
        assertThat(history.getList("")).hasSize(240);
        assertThat(history.getList("findAll { it.refused }.refused")).containsExactly(2);
    }

    @Test
    void eachLayerKeepsItsOwnLimitAndItsOwnEnd() {
        admin.change("billed", Map.of("per-key", "2/h"), Duration.ofMinutes(5));
        admin.change("billed", Map.of("per-key", "9000/d"), Duration.ofDays(7));
        assertThat(ok("GET", "/billed", "").getString("per-key")).contains("2/h", "9000/d");
        limits.advance(Duration.ofMinutes(5));
        assertThat(ok("GET", "/billed", "").getString("per-key")).contains("1/h", "9000/d", "900 per calendar month");

        RateLimitAdmin.CallerControl ann = admin.byKey("billed", "ann");
        ann.limit("3/h", null);
        ann.limit("70/d", null);
        ann.limit("4/h", null);
        ann.limit("blocked", null);
        assertThat(ann.limit("80/d", Duration.ofHours(1)))
                .singleElement()
                .asString()
                .contains("in place of the block");
        assertThat(ann.limit().split(", ", -1)).containsExactlyInAnyOrder("4/h", "80/d", "900 per calendar month");
    }

    @Test
    void aChangeThatIsMadeAgainHasANewId() {
        String first =
                ok("PUT", "/api/caller/limit?key=ann", "{'limit':'blocked'}").getString("own-limit.id");
        admin.undoChange(first);

        assertThat(ok("PUT", "/api/caller/limit?key=ann", "{'limit':'blocked'}").getString("own-limit.id"))
                .isNotEqualTo(first);
    }

    @Test
    void endingALockoutKeepsWhatWasUsedOfAQuota() {
        RateLimiter.Call ann = limiter.policy("billed").key("ann");
        ann.acquireAndAwait();
        assertThatThrownBy(ann::acquireAndAwait).isInstanceOf(RateLimitExceededException.class);

        assertThat(ok("DELETE", "/billed/lockouts", "").getInt("ended")).isOne();
        ann.acquireAndAwait();
        assertThat(ann.peekAllAndAwait().limits().get(2).used()).isEqualTo(2);
    }
}
