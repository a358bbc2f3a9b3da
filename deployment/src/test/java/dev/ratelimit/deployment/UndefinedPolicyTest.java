package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UndefinedPolicyTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .api.per-key=1/s
            .api.key=ip
            .early.paths=/*
            .early.per-key=1/s queue 5
            """)
            .assertException(failure -> assertThat(Apps.messages(failure))
                    .contains(
                            "Service#undefined(): the policy is not defined",
                            "quarkus.rate-limit.policies.apy.per-key=10/s, or name one of [api, early]",
                            "Service#ignoredKey(java.lang.String): keyFrom has no effect",
                            "Service#tooLate(): maxWait cannot work with quarkus.rate-limit.policies.early.paths"));

    @ApplicationScoped
    public static class Service {
        @RateLimited("apy")
        void undefined() {}

        @RateLimited(value = "early", maxWait = "1s")
        void tooLate() {}

        @RateLimited(value = "api", keyFrom = "name")
        void ignoredKey(String name) {}
    }

    @Test
    void annotationsThatCannotTakeEffectStopStartUp() {
        fail("Start-up should have failed");
    }
}
