package dev.ratelimit.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharePoliciesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100/s burst 500 | 1000/s    | 0%  | uses local shares. For per-key: yes, on up to 125 nodes that all use them. For global: yes, on up to 250
            1000/d          | 1000/s    | 0%  | uses local shares. For per-key: no, the burst takes over 60 s to return. For global: yes
            5/s             | 1000/s    | 20% | uses no local shares. For per-key: no, the burst is below 8. For global: no, the policy has a reserve
            5/s queue 10    | unlimited | 0%  | uses no local shares. For per-key: no, the limit has a queue. For global: no, there is no such limit
            """)
    void startUpSaysWhichBucketsHaveSharesAndWhyNot(String perKey, String global, String reserve, String said) {
        Rules rules = Rules.of("api", perKey, global, "local-shares=true", "reserve=" + reserve);

        assertThat(SharePolicies.describe(rules.policy(), true)).startsWith(said);
    }
}
