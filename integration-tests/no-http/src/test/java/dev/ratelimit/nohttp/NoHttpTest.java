package dev.ratelimit.nohttp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@QuarkusTest
class NoHttpTest {

    @ApplicationScoped
    static class Mailer {
        @RateLimited(value = "mail", keyFrom = "recipient")
        String send(String recipient) {
            return "sent to " + recipient;
        }

        @RateLimited("paced")
        Uni<String> flush() {
            return Uni.createFrom().item("flushed");
        }
    }

    @Inject
    Mailer mailer;

    @Inject
    RateLimiter limiter;

    @Inject
    TestRateLimits limits;

    @Test
    void theApplicationHasNoHttpLayer() {
        assertThatThrownBy(() -> Class.forName("io.quarkus.vertx.http.runtime.CurrentVertxRequest"))
                .isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void aBeanAndCodeShareEachKeysBucket() {
        assertThat(mailer.send("ann")).isEqualTo("sent to ann");
        limiter.policy("mail").key("ann").acquireAndAwait();

        assertThatThrownBy(() -> mailer.send("ann")).isInstanceOf(RateLimitExceededException.class);
        assertThat(mailer.send("bob")).isEqualTo("sent to bob");
    }

    @Test
    void aCallWaitsItsTurn() {
        assertThat(mailer.flush().await().atMost(Duration.ofSeconds(10))).isEqualTo("flushed");
        CompletableFuture<String> second = mailer.flush().subscribeAsCompletionStage();
        assertThat(second).isNotDone();

        limits.advance(Duration.ofHours(1));

        assertThat(second).succeedsWithin(Duration.ofSeconds(10)).isEqualTo("flushed");
    }
}
