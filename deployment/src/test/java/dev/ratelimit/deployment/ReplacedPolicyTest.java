package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A method whose annotation replaces its class's. */
class ReplacedPolicyTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .wide.global=9/h
            .narrow.global=9/h
            """)
            .setLogRecordPredicate(record -> record.getLoggerName().equals("dev.ratelimit"))
            .assertLogRecords(records -> assertThat(records)
                    .map(LogRecord::getMessage)
                    .contains("Rate limits are local: 1 node, not clustered")
                    .anySatisfy(
                            message -> assertThat(message).contains("Service#inner()", "[wide] does not apply to it")));

    @ApplicationScoped
    @RateLimited("wide")
    public static class Service {
        public void outer() {
            inner();
        }

        @RateLimited("narrow")
        public void inner() {}
    }

    @Inject
    Service service;

    @Inject
    RateLimiter limiter;

    @Test
    void itIsChargedToItsOwnPolicyEvenWhenItsBeanCallsIt() {
        service.outer();
        service.inner();
        assertThat(Stream.of("wide", "narrow")
                        .map(policy -> limiter.policy(policy).peekAndAwait().used()))
                .containsExactly(1L, 2L);
    }
}
