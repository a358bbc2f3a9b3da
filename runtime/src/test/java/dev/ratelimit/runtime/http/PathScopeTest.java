package dev.ratelimit.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathScopeTest {
    @ParameterizedTest
    @CsvSource({
        "/login, /login, true",
        "/login, /shop/login/, true",
        "/login, /login;a=b, true",
        "/login, /x/../%6cogin, true",
        "/login, //login, true",
        "/login, /logins, false",
        "/api/*, /api, true",
        "/api/*, /api/a/b, true",
        "/api/*, /apis, false",
        "/users/*/orders, /users/7/orders, true",
        "/users/*/orders, /users/7/8/orders, false"
    })
    void aPatternMatchesEverySpellingOfItsPaths(String pattern, String path, boolean matches) {
        PathScope scope = PathScope.of(
                Rules.of("api", "1/s", "unlimited", "paths=" + pattern).policy(), "/shop");
        assertThat(scope.matches("POST", PathSpellings.of(path, path))).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource({"GET, true", "HEAD, true", "POST, false"})
    void getAlsoCoversHead(String method, boolean matches) {
        PathScope scope = PathScope.of(
                Rules.of("api", "1/s", "unlimited", "paths=/a", "methods=get").policy(), "");
        assertThat(scope.matches(method, Set.of("/a"))).isEqualTo(matches);
    }
}
