package dev.ratelimit.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaFieldsTest {
    private final OneNode node = new OneNode();
    private final MultiMap headers = MultiMap.caseInsensitiveMultiMap();

    private Map<String, String> fields(LimitResult result) {
        QuotaFields.write(
                headers,
                result instanceof LimitResult.Admitted admitted ? admitted.tickets() : List.of(),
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

    @ParameterizedTest
    @CsvSource({
        "100/s burst 1, q=100;w=1",
        "5/s queue 10, q=5;w=1",
        "10/s burst 50, q=50;w=5",
        "3/s burst 10, q=12;w=4",
        "7/m burst 1, q=7;w=60",
        "1000/m burst 7, q=50;w=3",
        "1/m queue 3, q=1;w=60",
        "10/100ms, q=100;w=1",
        "7/d burst 2, q=2;w=24686"
    })
    void aClientThatReadsThePolicyFieldGetsTheRate(String limit, String field) {
        assertThat(fields(node.now(Rules.of("api", limit, "unlimited").request(0, 1))))
                .containsEntry("RateLimit-Policy", "\"api\";" + field);
    }

    @Test
    void aFullQueuesFieldsNameNoLaterTimeThanRetryAfter() {
        Rules rules = Rules.of("api", "1/m queue 3", "unlimited", "headers=draft-10,x-ratelimit-epoch");
        node.time.advance(TimeUnit.SECONDS.toNanos(1_800_000_000));
        IntStream.range(0, 4).forEach(i -> node.limiter.acquire(rules.call(0), Origin.NOWHERE));
        LimitResult refused = node.now(rules.request(0, 1));

        assertThat(((Refusal) refused).retryAfter()).contains(Duration.ofSeconds(60));
        assertThat(fields(refused))
                .containsEntry("RateLimit", "\"api\";r=0;t=60")
                .containsEntry("X-RateLimit-Reset", "1800000060");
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
