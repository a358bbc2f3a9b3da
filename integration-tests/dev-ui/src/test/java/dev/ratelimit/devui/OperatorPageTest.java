package dev.ratelimit.devui;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimiter;
import io.quarkus.test.QuarkusDevModeTest;
import io.restassured.response.Response;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.io.IOException;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The operator's page, under a root path. Each method would start the application anew, so there is one. */
@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class OperatorPageTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>eve</b>";
    private static final String API = "[data-policy=api] ";
    private static final String POLICY = API + "form[name=policy] ";
    private static final String CALLER = API + "form[name=caller] ";

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(
                    jar -> jar.addClass(Shop.class).addAsResource(new StringAsset("""
            quarkus.http.port=8081
            quarkus.http.root-path=/shop
            quarkus.http.auth.basic=true
            quarkus.dev-ui.allow-extension-management=false
            quarkus.security.users.embedded.enabled=true
            quarkus.security.users.embedded.plain-text=true
            quarkus.security.users.embedded.users.olga=secret
            quarkus.security.users.embedded.roles.olga=ops
            quarkus.rate-limit.admin.role=ops
            quarkus.rate-limit.policies.api.key=user
            quarkus.rate-limit.policies.api.per-key=20/h
            quarkus.rate-limit.policies.api.global=500/s
            """), "application.properties"));

    @Path("/")
    public static class Shop {
        @Inject
        RateLimiter limiter;

        @GET
        public void call(@QueryParam("user") String user) {
            limiter.policy("api").key(user).acquireAndAwait();
        }
    }

    @Test
    void anOperatorFindsAndStopsAFlooder() throws IOException {
        try (Browser browser = new Browser()) {
            browser.visit(Browser.APPLICATION.replace("//", "//olga:secret@") + "/shop/q/rate-limit");
            browser.sees(API, "20/h", "500/s", "enforce", "No calls");
            browser.sees("header", "Store: local, available", "this node");

            aKeyStaysText(browser);
            blockAndUndo(browser);
            changeWithTheKeyboard(browser);
            lookUpAndReset(browser);
            darkAndNarrow(browser);
        }
    }

    private static Response answerTo(String user) {
        return given().queryParam("user", user).get(Browser.APPLICATION + "/shop");
    }

    private static int call(String user) {
        return answerTo(user).statusCode();
    }

    private static String retryAfter(String user) {
        return answerTo(user).header("Retry-After");
    }

    private static void aKeyStaysText(Browser browser) {
        IntStream.range(0, 30).forEach(i -> call(MARKUP));

        browser.sees(API + ".top", MARKUP + " 30 10");
        assertThat(browser.count("img, b")).isZero();
        await().until(() -> browser.count("polyline.refused[points*=',']") == 1);
    }

    private static void blockAndUndo(Browser browser) {
        browser.click(API + "[name=select]");
        browser.sees(CALLER, MARKUP, "0 of 20 available");
        browser.click(CALLER + "[name=block]");
        browser.sees("#changes", "limit of " + MARKUP, "blocked", "olga");
        assertThat(call(MARKUP)).isEqualTo(429);
        assertThat(retryAfter(MARKUP)).as("blocked").isNull();
        assertThat(browser.count("img, b")).isZero();

        browser.click("#changes [name=undo]");
        browser.sees("#changes", "The configured values apply");
        assertThat(call(MARKUP)).isEqualTo(429);
        assertThat(retryAfter(MARKUP)).as("only drained").isNotNull();
    }

    private static void changeWithTheKeyboard(Browser browser) {
        browser.type(POLICY + "[name=per-key]", "fast");
        browser.press(Keys.ENTER);
        browser.sees(POLICY + "label:has([name=per-key]) .error", "per-key:");

        browser.press(Keys.chord(Keys.CONTROL, "a"), "40/h", Keys.ENTER);
        browser.sees("#changes", "api: per-key", "20/h → 40/h");
        assertThat(browser.count("label .error")).isZero();
    }

    private static void lookUpAndReset(Browser browser) throws IOException {
        IntStream.range(0, 200).forEach(i -> call(i % 25 == 0 ? "ann" : "mallory"));
        browser.type(API + "[name=key]", "mallory");
        browser.click(API + "form[name=find] button");
        browser.sees(CALLER, "mallory", "0 of 40 available");
        browser.sees(API + ".top", "mallory 192");
        browser.photograph("administration");

        browser.click(CALLER + "[name=reset-bucket]");
        browser.sees(CALLER, "40 of 40 available");
        assertThat(call("mallory")).isEqualTo(204);
    }

    private static void darkAndNarrow(Browser browser) throws IOException {
        Object light = browser.evaluate("getComputedStyle(document.body).color");
        browser.theme("dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).color")).isNotEqualTo(light);

        browser.resize(360, 1600);
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= 360"))
                .isEqualTo(true);
        browser.photograph("administration-narrow");
    }
}
