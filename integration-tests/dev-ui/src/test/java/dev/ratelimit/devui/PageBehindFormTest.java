package dev.ratelimit.devui;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class PageBehindFormTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Shop.with("""
            quarkus.http.auth.form.enabled=true
            quarkus.http.auth.session.encryption-key=a key for this test alone
            """);

    @Test
    void afterASessionHasEndedTheLoginLeadsBackToTheSameView() {
        try (Browser browser = new Browser()) {
            browser.visit(Browser.APPLICATION + "/q/rate-limit");
            logIn(browser);
            browser.activate("#policies a");
            browser.sees("#summary", "20/h");

            browser.forgetCookies();
            browser.sees("#stale", "These figures are", "The session has ended.");
            browser.click("#log-in");
            logIn(browser);

            browser.sees("#summary", "20/h");
        }
    }

    private static void logIn(Browser browser) {
        browser.type("[name=j_username]", "olga");
        browser.enter("[name=j_password]", "secret");
    }
}
