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
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Dev mode starts anew for each test method, so one method visits all the pages. */
@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class PagesTest {

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .setLogRecordPredicate(entry -> entry.getThrown() != null)
            .withApplicationRoot(
                    jar -> jar.addClass(Shop.class).addAsResource(new StringAsset("""
            quarkus.application.name=shop
            quarkus.http.port=8081
            # Or the Dev UI would ask the extension registry on the internet.
            quarkus.dev-ui.allow-extension-management=false
            quarkus.rate-limit.policies.orders.key=header:X-API-Key
            quarkus.rate-limit.policies.orders.per-key=2/h
            quarkus.rate-limit.policies.orders.global=100/d
            quarkus.rate-limit.policies.login.paths=/login
            quarkus.rate-limit.policies.login.methods=POST
            quarkus.rate-limit.policies.login.per-key=5/15m
            quarkus.rate-limit.policies.login.mode=shadow
            quarkus.rate-limit.policies.upstream.global=5/s queue 10
            """), "application.properties"));

    @Path("/orders")
    public static class Shop {
        @GET
        @RateLimited("orders")
        public void orders() {}
    }

    @Test
    void thePagesWork() throws IOException {
        try (Browser browser = new Browser()) {
            policies(browser);
            sizing(browser);
            simulator(browser);
            unusualInput(browser);
            failedReload(browser);
        }
    }

    /** Without a role or a login. */
    private static void policies(Browser browser) {
        browser.visit(Browser.APPLICATION + "/q/dev-ui/extensions");
        browser.visit(browser.link("rate-limit/") + "#/policies/orders");
        browser.sees("#summary", "2/h", "header:x-api-key", "100/d", "Shop#orders()");
        browser.enter("[name=per-key]", "1/h");
        browser.sees("#changes", "2/h → 1/h", "dev mode");
        browser.visit(Browser.APPLICATION + "/q/rate-limit/#/policies/login");
        browser.sees("#summary", "shadow", "5/15m", "POST /login");

        for (String path : List.of("/q/dev-ui/", "/q/rate-limit/status")) {
            given().header("Host", "elsewhere.example")
                    .get(Browser.APPLICATION + path)
                    .then()
                    .statusCode(403);
        }
    }

    private static void unusualInput(Browser browser) throws IOException {
        String typed = "10/s burst 50, 10,000/d, 4 concurrent";
        browser.click("[name=start] option:nth-child(1)");
        browser.type("[name=global]", typed);
        browser.click("[name=kind] [value=queue]");
        await().until(() -> browser.value("[name=global]").equals("10/s queue 50, 10,000/d, 4 concurrent"));
        browser.click("[name=kind] [value=burst]");
        await().until(() -> browser.value("[name=global]").equals(typed));
        browser.type("[name=global]", "4 concurrent");
        browser.sees("#figures [role=note]", "concurren");
        browser.seesNo("#figures", "NaN");
        browser.resize(600, 1000);
        browser.photograph("simulator-narrow");
        browser.fitsItsWidth();

        browser.open("sizing");
        browser.type("[name=users]", "2M");
        browser.type("[name=peakFactor]", "1,5");
        browser.type("[name=seconds]", "500ms");
        browser.sees("#limit", "global=1736/s burst 869");
        browser.fitsItsWidth();
        browser.type("[name=policy]", "my api");
        browser.sees("#limit [role=alert]", "A policy's name is");
        browser.type("[name=users]", "1.000");
        browser.sees("[role=alert]", "Daily users: '1.000' may mean 1000");
        browser.type("[name=users]", "many");
        browser.sees("[role=alert]", "Daily users: 'many' is not a number");
    }

    private static void failedReload(Browser browser) {
        browser.type("[name=users]", "1M");
        browser.sees("#limit", "Average 579/s");
        APP.modifyResourceFile("application.properties", text -> text.replace("per-key=2/h", "per-key=fast"));
        given().get(Browser.APPLICATION + "/orders").then().statusCode(500);

        browser.type("[name=users]", "3M");
        browser.sees("[role=alert]", "The application does not answer");
        assertThat(APP.getLogRecords()).noneMatch(entry -> entry.getThrown() instanceof NullPointerException);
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
