package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.restassured.RestAssured;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminUnderRootPathTest extends AdminCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = app("""
            quarkus.http.root-path=/app
            quarkus.http.auth.proactive=false
            """);

    @Override
    String root() {
        return "http://localhost:" + RestAssured.port + "/app/q/rate-limit";
    }

    @Test
    void aCookieWorksOnlyFromTheSameOrigin() {
        Map<String, String> cookies = given().formParams("j_username", "olga", "j_password", "right")
                .redirects()
                .follow(false)
                .post("/j_security_check")
                .cookies();

        assertThat(Stream.of("http://other.test", "http://localhost:" + RestAssured.port)
                        .map(origin -> given().cookies(cookies)
                                .header("Origin", origin)
                                .delete(root() + "/policies/api/change")
                                .statusCode()))
                .containsExactly(403, 200);
    }
}
