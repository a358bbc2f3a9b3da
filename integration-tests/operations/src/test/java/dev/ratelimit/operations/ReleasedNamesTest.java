package dev.ratelimit.operations;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.compatibility.IntendedBreaks;
import dev.ratelimit.compatibility.IntendedBreaks.Kind;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * The metrics and headers of the last release are still there, but for the intended breaks. Each test leaves today's
 * list in {@code target}.
 */
@QuarkusTest
class ReleasedNamesTest extends Shop {
    private static final Path RELEASE = Path.of("../compatibility/release");
    private static final Pattern TAG_KEY = Pattern.compile("(\\w+)=\"");

    /** The list has a line for each series, and one more for each of its tag keys. */
    @Test
    void everyMetricAndTagKeyIsStillExported() throws IOException {
        Set<String> metrics = new TreeSet<>();
        scrape().lines().filter(line -> line.startsWith("ratelimit_")).forEach(series -> {
            String name = series.split("[{ ]", 2)[0];
            metrics.add(name);
            TAG_KEY.matcher(series).results().forEach(tag -> metrics.add(name + " " + tag.group(1)));
        });
        assertNoneIsLost(Kind.METRIC, "metrics.txt", metrics);
    }

    /** The list has a line for each status and header. */
    @Test
    void everyHeaderIsStillSent() throws IOException {
        Set<String> headers = new TreeSet<>();
        for (int call = 0; call < 3; call++) {
            for (Response response :
                    List.of(given().header("X-API-Key", "ann").get("/orders"), given().post("/admin/1"))) {
                response.headers().asList().stream()
                        .map(header -> header.getName().toLowerCase(Locale.ROOT))
                        .filter(name -> !name.startsWith("content-"))
                        .forEach(name -> headers.add(response.statusCode() + " " + name));
            }
        }
        assertNoneIsLost(Kind.HEADER, "headers.txt", headers);
    }

    private static void assertNoneIsLost(Kind kind, String list, Set<String> current) throws IOException {
        Files.write(Path.of("target", list), current);
        assertThat(IntendedBreaks.read().problems(kind, Files.readAllLines(RELEASE.resolve(list)), current))
                .as("the release's %s; see 'Checks against the last release' in docs/internals/formats.md", list)
                .isEmpty();
    }
}
