package dev.ratelimit.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import io.vertx.core.MultiMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaFieldsTest {
    private final OneNode node = new OneNode();
    private final MultiMap headers = MultiMap.caseInsensitiveMultiMap();

    private Map<String, String> fields(LimitResult result) {
        QuotaFields.write(
                headers,
                result instanceof LimitResult.Admitted admitted ? admitted.permits() : List.of(),
                result instanceof LimitResult.Refused refused ? refused : null,
                node.time);
        return headers.entries().stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Test
    void eachLimitIsAnItemAndTheOlderStyleShowsTheTightest() {
        Rules rules = Rules.of("api", "10/s, 5/h", "100/s", "headers=draft-10,x-ratelimit");
        assertThat(fields(node.now(rules.request(0, 2))))
                .isEqualTo(Map.of(
                        "RateLimit-Policy", "\"api\";q=10;w=1, \"api/2\";q=5;w=3600",
                        "RateLimit", "\"api\";r=8;t=1, \"api/2\";r=3;t=720",
                        "X-RateLimit-Limit", "5",
                        "X-RateLimit-Remaining", "3",
                        "X-RateLimit-Reset", "720"));
    }

    @Test
    void aGlobalRefusalSaysNothingOfWhatIsLeft() {
        Rules rules = Rules.of("api", "10/s", "1/h");
        node.passes(rules, 1);
        assertThat(fields(node.now(rules.request(0, 1)))).isEqualTo(Map.of("RateLimit-Policy", "\"api\";q=10;w=1"));
    }

    @ParameterizedTest
    @CsvSource({"10/s, headers=none", "10/s, mode=shadow", "10/s, mode=disabled", "unlimited, mode=enforce"})
    void somePoliciesSendNothing(String perKey, String property) {
        assertThat(fields(node.now(Rules.of("api", perKey, "100/s", property).request(0, 1))))
                .isEmpty();
    }

    @Test
    void underCorsARefusalsFieldsAreExposed() {
        Rules rules = Rules.of("api", "1/h", "unlimited");
        node.passes(rules, 0);
        headers.add("access-control-allow-origin", "*").add("access-control-expose-headers", "ETag");
        assertThat(fields(node.now(rules.request(0, 1))))
                .containsEntry("access-control-expose-headers", "ETag,Retry-After,RateLimit-Policy,RateLimit");
    }
}
