package dev.ratelimit.devui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The operator's page on one node, under a root path. */
@EnabledIf(
        value = "dev.ratelimit.devui.Browser#isInstalled",
        disabledReason = "Chromium and its driver are not installed")
class OperatorPageTest {

    private static final String MARKUP = "<img src=x onerror=alert(1)><b>eve</b>";
    private static final String PAGE = Browser.APPLICATION.replace("//", "//olga:secret@") + "/shop/q/rate-limit";

    @RegisterExtension
    static final QuarkusUnitTest APP = Shop.with("""
            quarkus.http.root-path=/shop
            quarkus.http.auth.basic=true
            quarkus.rate-limit.policies.api.exempt=10.0.0.0/8
            quarkus.rate-limit.policies.trial.key=header:X-API-Key
            quarkus.rate-limit.policies.trial.per-key=2/h
            quarkus.rate-limit.policies.trial.mode=shadow
            quarkus.rate-limit.policies.login.key=user, ip
            quarkus.rate-limit.policies.login.per-key=1/h
            quarkus.rate-limit.policies.login.lockout=3h
            """);

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimitAdmin admin;

    private Browser browser;

    @BeforeEach
    void open() {
        limits.resetAll();
        limits.advance(Duration.ofMinutes(2));
        browser = new Browser();
    }

    @AfterEach
    void close() {
        browser.close();
    }

    private void lookUp(String key) {
        browser.enter("form[name=find] [name=key]", key);
    }

    @Test
    void anOperatorFindsAndStopsAFlooderWhoseKeyStaysText() {
        Shop.calls(3, "api", "ann");
        Shop.calls(30, "login", MARKUP, "192.0.2.1");
        browser.visit(PAGE);
        browser.sees("header", "Store: local, available", ": up");
        browser.sees("#policies tbody tr", "login");

        Shop.calls(90, "api", MARKUP);
        browser.sees("#policies tbody tr", "api");
        browser.activate("#policies a");
        browser.sees("#callers tbody tr", MARKUP + " 90 70");
        browser.sees("#chart", "Admitted", "Refused");
        browser.activate("#callers a");
        browser.sees("#caller", "20 of 20", "20 of 1,000", "UTC");
        browser.click("form[name=block] button");
        browser.sees("#message", "Blocked " + MARKUP + " for 1h.");
        browser.sees("#changes", "limit of " + MARKUP, "blocked", "olga");
        browser.sees("#caller dl", "blocked");
        assertThat(browser.count("img, b")).isZero();

        browser.activate("[name=undo]");
        browser.sees("#message", "Undone: api: limit of " + MARKUP + ", blocked.");
        browser.seesNo("#caller dl", "blocked");
        browser.click("form[name=reset-counts] button");
        browser.sees("#caller", "0 of 20");
        assertThat(Shop.calls(1, "api", MARKUP)).isEqualTo(204);
    }

    @Test
    void anActionReachesTheCallerOnItsButtonAndNoFormOutlivesItsCaller() {
        Shop.calls(2, "api", "ann");
        Shop.calls(5, "api", "ben");
        browser.visit(PAGE + "#/policies/api");
        lookUp("ann");
        browser.sees("form[name=limit] button", "Limit ann");
        browser.type("form[name=limit] [name=for]", "");
        browser.enter("[name=limit] [name=limit]", "800 per calendar month");
        browser.sees("#message", "until undone. Now it is 20/h, 800 per calendar month.");
        browser.enter("form[name=grant] input", "50");
        browser.sees("#caller", "2 of 850 50 granted");
        browser.enter("form[name=block] input", "3s");
        browser.sees("#changes", "Another change lies on top of it");
        browser.sees("#caller dl", "20/h, 800 per calendar month");
        browser.type("[name=limit] [name=limit]", "1/h");

        lookUp("ben");
        browser.sees("form[name=reset-counts] button", "Reset ben");
        assertThat(List.of(browser.value("[name=limit] [name=limit]"), browser.value("form[name=limit] [name=for]")))
                .containsExactly("", "1h");
        assertThat(browser.evaluate("location.hash").toString()).matches("#/policies/api/callers/[0-9a-f]{32}");
        browser.click("form[name=reset-counts] button");
        browser.sees("#message", "Reset ben.");
        assertThat(List.of(
                        admin.byKey("api", "ann").usage().used(),
                        admin.byKey("api", "ben").usage().used()))
                .containsExactly(2L, 0L);

        lookUp("bne");
        browser.sees("#caller", "bne", "No usage is recorded");
        browser.seesNo("#message", "Reset");
        browser.reload();
        browser.sees("#caller", "bne", "No usage is recorded");
    }

    @Test
    void aChangeWithoutEffectSaysSoAndErrorsStandBesideTheirField() {
        Shop.calls(5, "trial", "abc");
        Shop.calls(4, "trial", "xyz");
        browser.visit(PAGE);
        browser.sees("[data-policy=trial]", "Would be refused");
        browser.activate("[data-policy=trial] a");
        browser.sees("#callers", "Would be refused", "**** #");
        assertThat(admin.top("trial")).map(RateLimitAdmin.BusyCaller::caller).doesNotHaveDuplicates();

        lookUp("header:x-api-key ****");
        browser.sees("label:has([name=key]) .error", "This is a masked name");
        browser.evaluate("document.querySelector('[name=key]').value = 'k'.repeat(5000)");
        browser.click("form[name=find] button");
        browser.sees("label:has([name=key]) .error", "too long");
        browser.enter("[name=per-key]", "fast");
        browser.sees("label:has([name=per-key]) .error", "'fast' is not a limit");
        browser.press(Keys.chord(Keys.CONTROL, "a"), "40/h", Keys.ENTER);
        browser.sees("#message", "Changed trial for 30m. Now per-key is 40/h.", "shadow mode");
        await().until(() -> browser.count("#chart[aria-label$='marked: 1']") == 1);
        lookUp("abc");
        browser.sees("#caller", "shadow mode");
        browser.click("form[name=block] button");
        browser.sees("#message", "Saved a block of", "refuse no call");

        browser.evaluate("location.hash = '#/policies/api'");
        browser.sees("#summary h2", "api");
        browser.enter("[name=address]", "10.1.2.3");
        browser.sees("#caller", "This address is exempt");
        browser.click("form[name=block] button");
        browser.sees("#message", "Saved a block of", "exempt");
        browser.evaluate("location.hash = '#/policies/api/callers/' + '0'.repeat(32)");
        browser.sees("#caller", "Look them up by key or address");
    }

    @Test
    void aNewFlooderComesFirstAndAChangeStaysMarkedAfterItsEnd() {
        Shop.calls(4, "trial", "the-key-of-a-regular");
        browser.visit(PAGE + "#/policies/trial");
        browser.sees("#callers", "****ular");
        Shop.calls(60, "trial", "the-key-of-a-flooder");
        browser.sees("#callers tbody tr", "****oder");

        admin.change("login", Map.of("mode", "shadow"), null);
        admin.undo("login");
        browser.evaluate("location.hash = '#/policies/login'");
        browser.sees("#chart", "Refused (the mode has changed)");
        await().until(() -> browser.count("#chart[aria-label$='marked: 2']") == 1);

        admin.change("login", Map.of("mode", "disabled"), null);
        assertThat(admin.byKey("login", "ann", "192.0.2.1").limit("blocked", null))
                .anyMatch(note -> note.contains("disabled"));
    }

    @Test
    void aThousandChangesStayUsableAndNoClickLandsOnARowThatHasMoved() {
        IntStream.range(0, 1000).forEach(i -> admin.byKey("api", "caller-" + i).limit("blocked", null));
        browser.visit(PAGE + "#/changes");
        browser.sees("#changes", "50 of 1,000 shown");
        Object first = browser.evaluate("document.querySelector('#changes tbody a').textContent");
        browser.doubleClick("[name=undo]");
        browser.sees("#message", "Undone: " + first + ", blocked.");
        browser.sees("nav", "Changes (999)");

        // A click at the moment when the first row becomes another.
        browser.evaluate("""
                new MutationObserver((all, own) => setTimeout(() => {
                    own.disconnect();
                    document.querySelector('[name=undo]').dispatchEvent(new MouseEvent('click', {bubbles: true, detail: 1}));
                })).observe(document.querySelector('#changes tbody'), {childList: true})""");
        limits.advance(Duration.ofSeconds(2));
        admin.byKey("api", "newest").limit("blocked", null);
        browser.sees("#message", "had just moved");
        assertThat(admin.changes()).hasSize(1000);

        browser.type("[name=filter]", "caller-123");
        await().until(() -> browser.count("#changes tbody tr") == 1);
    }

    @Test
    void aNameIsUnlockedAtEveryAddress() {
        List.of("192.0.2.1", "192.0.2.2", "192.0.2.3").forEach(address -> Shop.calls(2, "login", "ann", address));
        Shop.calls(2, "login", "anna", "192.0.2.1");
        browser.visit(PAGE + "#/policies/login");
        browser.sees("#lockouts", "4 found", "anna");
        browser.enter("#lockouts input", "ann");
        browser.sees("#lockouts", "3 found", "End all lockouts of ann");
        browser.click("[name=end]");
        browser.sees("#message", "Lockouts ended: 3.");

        assertThat(List.of(Shop.calls(1, "login", "ann", "192.0.2.2"), Shop.calls(1, "login", "anna", "192.0.2.1")))
                .containsExactly(204, 429);
    }

    @Test
    void everyViewFitsAPhoneAndHasADarkTheme() throws IOException {
        admin.byKey("api", "ann").limit("5/h", Duration.ofHours(1));
        Shop.calls(9, "api", "ann");
        browser.resize(375, 1200);
        for (String view : List.of(
                "/",
                "/policies/api",
                "/policies/api/callers/" + admin.byKey("api", "ann").id(),
                "/changes")) {
            browser.visit(PAGE + "#" + view);
            browser.sees("main", view.equals("/") ? "login" : "limit of ann");
            browser.photograph("narrow-" + view.length());
            browser.fitsItsWidth();
            assertThat(browser.evaluate("""
                    [...document.querySelectorAll('body *')].flatMap(element => [...element.childNodes])
                        .filter(node => node.nodeType === Node.TEXT_NODE)
                        .flatMap(node => [...node.data.matchAll(/[a-z]+/gi)].filter(word => {
                            const range = new Range();
                            range.setStart(node, word.index);
                            range.setEnd(node, word.index + word[0].length);
                            return range.getClientRects().length > 1;
                        })).join()"""))
                    .as("words that are broken in %s", view)
                    .isEqualTo("");
        }
        Object light = browser.evaluate("getComputedStyle(document.body).color");
        browser.theme("dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).color")).isNotEqualTo(light);
    }
}
