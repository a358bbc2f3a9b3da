package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MissingTrustStoreTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            quarkus.tls.limiter.trust-all=true
            quarkus.rate-limit.cluster.members=127.0.0.1
            quarkus.rate-limit.cluster.bind-address=127.0.0.1
            quarkus.rate-limit.cluster.tls-configuration-name=limiter
            """)
            .assertException(failure -> assertThat(Apps.messages(failure))
                    .contains("mutual TLS needs both", "quarkus.tls.limiter.trust-store"));

    @Test
    void startUpStops() {
        throw new AssertionError("The application started");
    }
}
