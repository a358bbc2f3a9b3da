package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LazyLoginTest extends LoginCases {

    @RegisterExtension
    static final QuarkusUnitTest APP = app(false);
}
