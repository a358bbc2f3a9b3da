package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The check reads only the configuration, so the application needs no OpenID Connect provider. */
class AdminWithCodeFlowTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            quarkus.rate-limit.admin.role=ops
            quarkus.management.enabled=true
            quarkus.management.host=127.0.0.1
            quarkus.oidc.application-type=web-app
            """)
            .assertException(failure -> assertThat(Apps.messages(failure)).contains("management interface", "web-app"));

    @Test
    void startUpSaysWhyNobodyCouldLogIn() {
        fail("It started");
    }
}
