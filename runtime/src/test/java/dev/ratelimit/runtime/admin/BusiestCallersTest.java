package dev.ratelimit.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.LiveCallers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BusiestCallersTest {
    private final CallCounter counter = new CallCounter();

    private static Rules counted(String key) {
        Rules rules = Rules.of("api", "2/h", "unlimited", "key=" + key);
        return new Rules(rules.policy().with(LiveCallers.of(true, Map.of())), rules.properties());
    }

    private List<CallerCalls> busiest() {
        return counter.report().get(0).busiest();
    }

    @Test
    void aFlooderWithOneCallInAThousandIsFoundAmongAMillionOneOffKeys() {
        Rules rules = counted("user");
        CallerSketch sketch = new CallerSketch();
        for (int caller = 1; caller <= 1_000_000; caller++) {
            sketch.count(rules.request(caller, 1), rules.caller(caller), false);
            if (caller % 1000 == 0) {
                sketch.count(rules.request(0, 1), rules.caller(0), true);
            }
        }

        List<CallerCalls> found = CallerCalls.sum(sketch.busiest(Integer.MAX_VALUE).stream());

        assertThat(found).hasSize(2048);
        assertThat(found.get(0).caller()).isEqualTo("caller-0");
        assertThat(found.get(0).calls())
                .isBetween(950L, 1000L)
                .isEqualTo(found.get(0).refused());
        assertThat(found.get(1).calls()).isOne();
    }

    @Test
    void callsAreForgottenAfterAMinuteButTotalsAreNot() {
        OneNode node = new OneNode(counter);
        Rules rules = counted("user");
        IntStream.range(0, 5).forEach(i -> node.passes(rules, 1));
        counter.tick(Duration.ofSeconds(45).toNanos(), 1);
        node.passes(rules, 2);
        assertThat(busiest())
                .map(busy -> busy.caller() + " " + busy.calls() + " " + busy.refused())
                .containsExactly("caller-1 5 3", "caller-2 1 0");

        counter.tick(Duration.ofSeconds(60).toNanos(), 1);

        assertThat(busiest()).map(CallerCalls::caller).containsExactly("caller-2");
        assertThat(counter.report().get(0).admitted()).isEqualTo(3);
    }

    @Test
    void nothingIsCollectedWhileAdministrationIsOff() {
        new OneNode(counter).passes(Rules.of("2/h", "unlimited"), 1);

        assertThat(counter.report()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "header:X-API-Key, 7, header:x-api-key **** #ID",
        "header:X-API-Key, 123456789012, header:x-api-key ****9012",
        "basic-user, 7, basic-user **** #ID",
        "user-or-ip, 123456789012, key ****9012",
        "claim:tenant, 7, caller-7"
    })
    void keysThatMayBeSecretsAreMasked(String key, long caller, String shown) {
        new OneNode(counter).passes(counted(key), caller);

        assertThat(busiest())
                .map(CallerCalls::caller)
                .containsExactly(shown.replace("ID", busiest().get(0).id().substring(0, 6)));
    }
}
