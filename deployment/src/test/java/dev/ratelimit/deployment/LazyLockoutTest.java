package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LazyLockoutTest extends LockoutCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = app(false);
}
