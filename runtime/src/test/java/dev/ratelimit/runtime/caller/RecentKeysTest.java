package dev.ratelimit.runtime.caller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
    /** These names have one hash code. */
    private final List<Policy> policies = Stream.of("an", "c0")
            .map(name -> Rules.of(name, "1/s", "unlimited").policy())
            .toList();

    private static BucketKey bucket(Keys keys, Policy policy, KeySource.Kind kind, String value) {
        CallerHints given = new CallerHints(List.of(new KeySource(kind, "")), null, List.of(value), null, null);
        return keys.caller(policy, given, Origin.NOWHERE, User.ANONYMOUS, Map.of())
                .bucket();
    }

    /** "Aa" and "BB" have one hash code. */
    @Test
    void aRememberedDigestIsNeverThatOfAnotherValueSourceOrPolicy() {
        Keys remembering = new Keys(64);
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            Policy policy = policies.get(random.nextInt(2));
            boolean address = random.nextInt(3) == 0;
            KeySource.Kind kind =
                    address ? KeySource.Kind.IP : random.nextBoolean() ? KeySource.Kind.USER : KeySource.Kind.ARGUMENT;
            String value = address
                    ? "10.0.0." + random.nextInt(2)
                    : List.of("Aa", "BB", "10.0.0.1").get(random.nextInt(3));
            assertThat(bucket(remembering, policy, kind, value)).isEqualTo(bucket(new Keys(64), policy, kind, value));
        }
    }
}
