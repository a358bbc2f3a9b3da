package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import jakarta.inject.Inject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** RESTEasy Classic reads a query differently from Vert.x. */
@QuarkusTest
class ParameterKeysTest {
    @Inject
    TestRateLimits limits;

    private static Response call(String path, String cookies) {
        RequestSpecification request = given().urlEncodingEnabled(false);
        Stream.of(cookies.split("&", -1))
                .filter(line -> !line.isEmpty())
                .forEach(line -> request.header("Cookie", line));
        return request.get("/keys/" + path);
    }

    /** The method answers with the value that it saw. A plain request with that value must then find the bucket empty. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "query?k=a&k=b | '' | query?k=%s",
                "query?K=a&k=b | '' | query?k=%s",
                "query?%6b=%61 | '' | query?k=%s",
                "routed?K=a&k=b | '' | routed?k=%s",
                "routed?k=%61&k=b | '' | routed?k=%s",
                "cookie | k=a; k=b | cookie",
                "cookie | k=a&k=b | cookie",
                "cookie | k=\"a\" | cookie",
                "cookie | K=a; k=b | cookie",
                "text/%61 | '' | text/%s",
                "number/007 | '' | number/%s",
                "number/+7 | '' | text/%s"
            })
    void theKeyIsTheValueThatTheMethodSees(String path, String cookies, String plain) {
        limits.resetAll();
        String seen = call(path, cookies).then().statusCode(200).extract().asString();

        call(plain.formatted(seen), "k=" + seen).then().statusCode(429);
        call(plain.formatted("12"), "k=12").then().statusCode(200);
    }

    @Test
    void aMissingValueIsTheAddressOrA400ThatNamesIt() {
        limits.resetAll();
        assertThat(Stream.of("query", "query?k=").map(path -> call(path, "").statusCode()))
                .containsExactly(200, 429);

        assertThat(call("strict", "")
                        .then()
                        .statusCode(400)
                        .extract()
                        .jsonPath()
                        .getString("detail"))
                .contains("query:a\"b");
        assertThat(call("none", "").then().statusCode(400).extract().jsonPath().getString("detail"))
                .contains("cookie:session");
        call("strict?a%22b=1", "").then().statusCode(200);
    }
}
