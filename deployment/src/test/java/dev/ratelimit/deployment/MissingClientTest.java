package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MissingClientTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("quarkus.rate-limit.remote.client=default")
            .assertException(failure -> assertThat(Apps.messages(failure))
                    .contains("remote.client=default", "Add the extension io.quarkus:quarkus-infinispan-client"));

    @Test
    void startUpStops() {
        throw new AssertionError("The application started");
    }
}
