package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MisspeltPropertyTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .api.per-key=1,000/s
            .api.globl=5/s
            """)
            .assertException(
                    failure -> assertThat(Apps.messages(failure))
                            .contains(
                                    "quarkus.rate-limit.policies.api.per-key=1,000/s: a comma separates limits",
                                    "quarkus.rate-limit.policies.api.globl=5/s: there is no such property. Did you mean quarkus.rate-limit.policies.api.global?"));

    @Test
    void mistakesStopStartUp() {
        fail("Start-up should have failed");
    }
}
