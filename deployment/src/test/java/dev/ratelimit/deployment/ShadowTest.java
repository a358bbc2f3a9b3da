package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Refusal;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A shadow policy on every path, which the application's code knows nothing of. */
class ShadowTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .trial.paths=/*
            .trial.per-key=1/h
            .trial.mode=shadow
            .metered.global=100/d
            quarkus.thread-pool.max-threads=2
            quarkus.thread-pool.queue-size=1
            """);

    @Singleton
    @Path("/")
    public static class Resource {
        static final CompletableFuture<Boolean> RELEASED = new CompletableFuture<>();

        @Inject
        RateLimiter limiter;

        @GET
        @Path("metered")
        @RateLimited(value = "metered", cost = 10)
        public Uni<String> metered() {
            limiter.currentPermit().settle(3);
            return Uni.createFrom().item("ok");
        }

        void slowly(@ObservesAsync Refusal refusal) {
            RELEASED.join();
        }
    }

    @Inject
    RateLimiter limiter;

    @Test
    void neitherItsPermitNorItsEventsGetInTheWay() {
        try {
            assertThat(Apps.statuses(10, "/metered"))
                    .as("with the worker pool full of events")
                    .containsOnly(200);
        } finally {
            Resource.RELEASED.complete(true);
        }
        assertThat(limiter.policy("metered").peekAndAwait().used()).isEqualTo(30);
    }
}
