package dev.ratelimit.devui;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusDevModeTest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Dev mode starts anew for each test method, so one method visits all the pages. */
@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class PagesTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>ann</b>";
    private static final String ORDERS = "[data-policy=orders] ";

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(
                    jar -> jar.addClass(Shop.class).addAsResource(new StringAsset("""
            quarkus.application.name=shop
            quarkus.http.port=8081
            # Or the Dev UI would ask the extension registry on the internet.
            quarkus.dev-ui.allow-extension-management=false
            quarkus.rate-limit.policies.orders.key=header:X-API-Key
            quarkus.rate-limit.policies.orders.per-key=2/h
            quarkus.rate-limit.policies.orders.global=100/d
            quarkus.rate-limit.policies.orders.overrides.odd.keys=<b>acme</b>
            quarkus.rate-limit.policies.orders.overrides.odd.limit=unlimited
            quarkus.rate-limit.policies.login.paths=/login
            quarkus.rate-limit.policies.login.methods=POST
            quarkus.rate-limit.policies.login.per-key=5/15m
            quarkus.rate-limit.policies.login.mode=shadow
            quarkus.rate-limit.policies.upstream.global=5/s queue 10
            quarkus.rate-limit.policies.exports.key=header:X-API-Key
            quarkus.rate-limit.policies.exports.per-key=3 per calendar month
            quarkus.rate-limit.policies.exports.plans.pro=2 concurrent
            quarkus.rate-limit.policies.exports.global=4 concurrent
            quarkus.rate-limit.policies.pin.key=header:X-API-Key
            quarkus.rate-limit.policies.pin.per-key=2/h
            quarkus.rate-limit.policies.pin.lockout=3h
            """), "application.properties"));

    @Path("/orders")
    public static class Shop {
        @GET
        @RateLimited("orders")
        public void orders() {}

        @GET
        @Path("/export")
        @RateLimited("exports")
        public void export() {}

        @GET
        @Path("/pin")
        @RateLimited("pin")
        public void pin() {}
    }

    @Test
    void thePagesWork() throws IOException {
        try (Browser browser = new Browser()) {
            policies(browser);
            quotasAndSlots(browser);
            lockouts(browser);
            sizing(browser);
            simulator(browser);
        }
    }

    private static int order() {
        return call("/orders", MARKUP);
    }

    private static int call(String path, String key) {
        return given().header("X-API-Key", key).get(Browser.APPLICATION + path).statusCode();
    }

    private static void policies(Browser browser) throws IOException {
        browser.open("policies");
        browser.sees(
                ORDERS,
                "2/h",
                "header:x-api-key",
                "100/d",
                "Shop#orders()",
                "100 of 100 available",
                "Caller <b>acme</b>");
        browser.sees("[data-policy=login]", "shadow", "5/15m", "POST /login");

        assertThat(List.of(order(), order(), order())).containsExactly(204, 204, 429);
        browser.sees(ORDERS + ".counts", "Unavailable 2 0 0 1 0 0");
        browser.sees(ORDERS, "98 of 100 available");

        browser.click(ORDERS + "[name=lookUp]");
        browser.sees(ORDERS + "[role=alert]", "Give the caller's key or address");
        browser.type("[data-policy=login] [name=key]", "<i>host</i>");
        browser.click("[data-policy=login] [name=lookUp]");
        browser.sees("[data-policy=login] [role=alert]", "Not an IP address: <i>host</i>");

        browser.type(ORDERS + "[name=key]", MARKUP);
        browser.click(ORDERS + "[name=lookUp]");
        browser.sees(ORDERS, MARKUP + ": 0 of 2 available");
        assertThat(browser.count("img, b, i")).isZero();
        browser.photograph("policies");

        browser.click(ORDERS + "[name=reset]");
        browser.sees(ORDERS, MARKUP + ": 2 of 2 available");
        assertThat(order()).isEqualTo(204);
    }

    private static void quotasAndSlots(Browser browser) {
        String exports = "[data-policy=exports] ";
        browser.sees(exports, "3 per calendar month", "Plan pro 2 concurrent", "4 concurrent");

        assertThat(call("/orders/export", "bob")).isEqualTo(204);
        browser.type(exports + "[name=key]", "bob");
        browser.click(exports + "[name=lookUp]");
        browser.sees(exports, "bob: 2 of 3 available", "Global bucket: 4 of 4 available");

        browser.type(exports + "[name=plan]", "pro");
        browser.click(exports + "[name=lookUp]");
        browser.sees(exports, "bob: 2 of 2 available");
    }

    private static void lockouts(Browser browser) {
        String pin = "[data-policy=pin] ";
        assertThat(IntStream.range(0, 3).map(turn -> call("/orders/pin", "eve")))
                .containsExactly(204, 204, 429);

        browser.type(pin + "[name=key]", "eve");
        browser.click(pin + "[name=lookUp]");
        // The lockout lasts 10,800 s. The bucket alone would be full in 3,600 s.
        browser.sees(pin, "eve: 0 of 2 available, full in 10,");

        browser.click(pin + "[name=reset]");
        browser.sees(pin, "eve: 2 of 2 available");
        assertThat(call("/orders/pin", "eve")).isEqualTo(204);
    }

    private static void sizing(Browser browser) throws IOException {
        browser.open("sizing");
        browser.sees(
                "#limit",
                "Average 579/s",
                "Rate 1,157/s",
                "Burst 5,788",
                "worst instant",
                "quarkus.rate-limit.policies.api.global=1157/s burst 5788");
        browser.sees("#overload", "empty after 5.0 s", "50% of requests");
        browser.photograph("sizing");

        browser.click("[name=queue]");
        browser.type("[name=users]", "2,000,000");
        browser.sees("#limit", "global=2315/s queue 11575");
        browser.sees("#overload", "nothing is refused");
        browser.type("[name=policy]", "upstream");
        browser.sees("#limit", "policies.upstream.global");
        browser.click("#limit button");
        await().untilAsserted(() -> assertThat(browser.paste("[name=policy]"))
                .isEqualTo("quarkus.rate-limit.policies.upstream.global=2315/s queue 11575"));
        browser.type("[name=peakFactor]", "");
        browser.sees("[role=alert]", "The peak factor must be");
    }

    private static void simulator(Browser browser) throws IOException {
        browser.open("simulator");
        browser.sees("#figures", "First refusal 5.0 s 5.0 s", "User A refused 50%", "Admitted 1,157/s 1,157/s");
        assertThat(browser.count("polyline")).isEqualTo(2);
        assertThat(browser.count("[data-actor=A] [data-series=refused]")).isEqualTo(30);

        browser.click("[name=kind] [value=queue]");
        browser.sees("#figures", "Longest wait 5.0 s 5.0 s");
        assertThat(browser.count("[data-actor=A] [data-series=waited]")).isEqualTo(40);
        browser.photograph("queue");

        browser.click("[name=kind] [value=burst]");
        browser.click("[name=buckets] [value=both]");
        browser.sees("#figures", "User A refused 0% 0%", "Attacker refused 77% 77%");
        browser.click("[name=accounts] [value=ROTATING]");
        browser.sees("#figures", "User A refused 50%");
        browser.type("[name=reservePercent]", "20");
        browser.sees("#figures", "First refusal 4.0 s 4.0 s", "User A refused 0% 0%", "Attacker refused 67% 67%");
        browser.photograph("reserve");
        browser.click("[name=accounts] [value=AGED]");
        browser.sees("#figures", "User A refused 50%");
        browser.click("[name=fair]");
        browser.sees("#figures", "User A refused 0% 0%", "Attacker refused 67% 67%");

        browser.type("[name=global]", "<b>5/month");
        browser.sees("[role=alert]", "The shared limit: '<b>5/month' is not a limit");

        browser.click("[name=start] option:nth-child(2)");
        browser.click("[name=burst]");
        browser.sees("#bursts", "10 at once, 0 waited, 0 refused");
        browser.click("[name=burst]");
        browser.sees("#bursts", "0 at once, 0 waited, 10 refused");

        browser.click("[name=start] [value=upstream]");
        browser.sees("#figures", "Admitted 5/s 5/s", "Longest wait 2.0 s 2.0 s");
    }
}
