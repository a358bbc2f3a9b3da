package dev.ratelimit.devui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium on one of the Dev UI's pages, or on a plain one. It can reach nothing but loopback. */
final class Browser implements AutoCloseable {
    static final String APPLICATION = "http://127.0.0.1:8081";
    static final Path CHROMIUM = Path.of(System.getProperty("chromium", "/usr/bin/chromium"));
    static final Path DRIVER = Path.of(System.getProperty("chromedriver", "/usr/bin/chromedriver"));

    /** Finds the first match anywhere, through the shadow roots of the Dev UI's elements. */
    private static final String FIND = """
            const find = (root, css) => root.querySelector(css)
                ?? [...root.querySelectorAll('*')].map(each => each.shadowRoot && find(each.shadowRoot, css)).find(Boolean);
            const page = arguments[0] ? find(document, arguments[0])?.shadowRoot : document;
            """;

    private static final String SPLIT_WORDS = """
            const faults = [];
            const box = page.host ?? document.documentElement;
            if (box.scrollWidth > box.clientWidth) faults.push(`${box.scrollWidth} pixels in ${box.clientWidth}`);
            const texts = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
            for (let text; text = texts.nextNode();) {
                for (const word of text.parentElement?.closest('code') ? [] : text.data.matchAll(/[A-Za-z]+/g)) {
                    const range = new Range();
                    range.setStart(text, word.index);
                    range.setEnd(text, word.index + word[0].length);
                    if (range.getClientRects().length > 1) faults.push(word[0]);
                }
            }
            return faults;
            """;

    private final ChromeDriver driver;
    private String page = "";

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(CHROMIUM.toFile())
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-features=MediaRouter",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1400,1060");
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(DRIVER.toFile())
                        .build(),
                options);
    }

    static boolean isInstalled() {
        boolean installed = Files.isExecutable(CHROMIUM) && Files.isExecutable(DRIVER);
        if (!installed) {
            System.err.println(
                    "A test of a page needs " + CHROMIUM + " and " + DRIVER + ", and is skipped without them");
        }
        return installed || Boolean.getBoolean("chromium.required");
    }

    void open(String name) {
        page = "qwc-rate-limit-" + name;
        driver.get(APPLICATION + "/q/dev-ui/quarkus-rate-limit/" + name);
    }

    void visit(String address) {
        page = "";
        driver.get(address);
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** Presses keys wherever the focus is. */
    void press(CharSequence... keys) {
        driver.switchTo().activeElement().sendKeys(keys);
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void theme(String name) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", name))));
    }

    void type(String css, String text) {
        element(css).sendKeys(Keys.chord(Keys.CONTROL, "a"), text.isEmpty() ? Keys.DELETE : text, Keys.TAB);
    }

    /** What the clipboard holds, as a user would find out: by pasting it over a field. */
    String paste(String css) {
        element(css).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.chord(Keys.CONTROL, "v"));
        return element(css).getDomProperty("value");
    }

    void click(String css) {
        element(css).click();
    }

    /** The page drops a click on a row that has just moved. A key always counts. */
    void activate(String css) {
        element(css).sendKeys(Keys.ENTER);
    }

    void enter(String css, String text) {
        element(css).sendKeys(Keys.chord(Keys.CONTROL, "a"), text, Keys.ENTER);
    }

    /** The whole address of a link that ends so, wherever it is. */
    String link(String ending) {
        return await().atMost(Duration.ofSeconds(60))
                .until(
                        () -> (String) driver.executeScript(
                                FIND + "return find(document, `a[href$='${arguments[1]}']`)?.href", "", ending),
                        Objects::nonNull);
    }

    String value(String css) {
        return element(css).getDomProperty("value");
    }

    /** Two clicks on one spot, with time between them for the page to change. */
    void doubleClick(String css) {
        WebElement target = element(css);
        List<?> spot = (List<?>) driver.executeScript(
                "arguments[0].scrollIntoView({block: 'center'}); const box = arguments[0].getBoundingClientRect(); return [box.x + 9, box.y + 9]",
                target);
        for (int click = 1; click <= 2; click++) {
            for (String type : List.of("mousePressed", "mouseReleased")) {
                driver.executeCdpCommand(
                        "Input.dispatchMouseEvent",
                        Map.of(
                                "type",
                                type,
                                "x",
                                spot.get(0),
                                "y",
                                spot.get(1),
                                "button",
                                "left",
                                "clickCount",
                                click));
            }
            pause(300);
        }
    }

    void pause(int millis) {
        driver.executeAsyncScript("requestAnimationFrame(() => setTimeout(arguments[1], arguments[0]))", millis);
    }

    void forgetCookies() {
        driver.manage().deleteAllCookies();
    }

    void seesNo(String css, String text) {
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(element(css).getText()).doesNotContain(text));
    }

    /** Whether the page is no wider than the window, and no word is split over two lines. */
    void fitsItsWidth() {
        assertThat((List<?>) driver.executeScript(FIND + SPLIT_WORDS, page)).isEmpty();
    }

    /** Waits until the element shows all these texts, with any run of white space as one space. */
    void sees(String css, String... texts) {
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(element(css).getText().replaceAll("\\s+", " "))
                        .contains(texts));
    }

    long count(String css) {
        return (Long) driver.executeScript(FIND + "return page.querySelectorAll(arguments[1]).length", page, css);
    }

    /** Saves the page in both themes, under {@code target/screenshots}. */
    void photograph(String name) throws IOException {
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        for (String theme : List.of("dark", "light")) {
            theme(theme);
            pause(300);
            Files.write(directory.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        }
    }

    @Override
    public void close() {
        driver.quit();
    }

    private WebElement element(String css) {
        return await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .until(
                        () -> (WebElement)
                                driver.executeScript(FIND + "return page?.querySelector(arguments[1])", page, css),
                        Objects::nonNull);
    }
}
