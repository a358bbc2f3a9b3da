package dev.ratelimit.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.config.Settings;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongLimitsTest {
    private static List<String> warnings(String lines) {
        Map<String, String> properties = Stream.of(lines.split(";"))
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(
                        pair -> "quarkus.rate-limit." + pair[0].replace("~", "policies.api."), pair -> pair[1]));
        return LongLimits.warnings(Settings.read(new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(properties, "test", 100))
                .build()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~per-key=10/s, 5/d",
                "~per-key=1000/d burst 10",
                "~per-key=1/h burst 24",
                "~global=5 per calendar day",
                "~per-key=1/s;~plans.gold=5 per calendar month",
                "~per-key=1/s;~overrides.vip.keys=ann;~overrides.vip.limit=5/7d"
            })
    void namesThePolicyAndTheFix(String properties) {
        assertThat(warnings(properties)).singleElement().asString().contains("'api'", "store.directory");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~per-key=5/23h, 2 concurrent",
                "~per-key=5/d;store.directory=buckets",
                "~per-key=5/d;remote.client=default",
                "~per-key=5/d;~mode=disabled",
                "~per-key=5/d;enabled=false"
            })
    void isSilentWhereARestartLosesLittle(String properties) {
        assertThat(warnings(properties)).isEmpty();
    }
}
