package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminWithoutLoginTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("quarkus.rate-limit.admin.role=ops", "quarkus-security")
            .assertException(failure ->
                    assertThat(Apps.messages(failure)).contains("admin.role=ops", "no authentication mechanism"));

    @Test
    void startUpStops() {
        fail("It started");
    }
}
