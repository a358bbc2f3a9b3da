package dev.ratelimit.runtime.caller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.store.BucketKey;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
    private final PolicySpec policy = Settings.read(new SmallRyeConfigBuilder()
                    .withDefaultValue("quarkus.rate-limit.policies.api.per-key", "1/s")
                    .build())
            .policies()
            .get("api");

    private static BucketKey bucket(Keys keys, KeySource.Kind kind, String value) {
        Given given = new Given(List.of(new KeySource(kind, "")), null, List.of(value), null, null);
        return keys.key(given, Visit.NOWHERE, User.ANONYMOUS, Map.of()).bucket();
    }

    /** "Aa" and "BB" have one hash code. */
    @Test
    void aRememberedDigestIsNeverThatOfAnotherValueOrSource() {
        Keys remembering = new Keys(policy, 64);
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            boolean address = random.nextInt(3) == 0;
            KeySource.Kind kind =
                    address ? KeySource.Kind.IP : random.nextBoolean() ? KeySource.Kind.USER : KeySource.Kind.ARGUMENT;
            String value = address
                    ? "10.0.0." + random.nextInt(2)
                    : List.of("Aa", "BB", "10.0.0.1").get(random.nextInt(3));
            assertThat(bucket(remembering, kind, value)).isEqualTo(bucket(new Keys(policy, 64), kind, value));
        }
    }
}
