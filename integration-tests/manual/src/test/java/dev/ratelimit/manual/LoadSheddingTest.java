package dev.ratelimit.manual;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The recipe has an application of its own, since its trial settings would shed the others' calls. */
@QuarkusTest
@TestProfile(LoadSheddingTest.FromThePage.class)
class LoadSheddingTest {

    public static class FromThePage extends RecipesTest.FromThePages {
        @Override
        public Map<String, String> getConfigOverrides() {
            Map<String, String> properties = super.getConfigOverrides();
            properties.put("quarkus.load-shedding.enabled", "true");
            blocks("load-shedding", "properties")
                    .forEach(block -> block.properties()
                            .forEach((name, value) -> properties.put(name.replace("%dev.", ""), value)));
            return properties;
        }
    }

    @Inject
    RateLimiter limiter;

    @Inject
    TestRateLimits limits;

    private static int hello() {
        return given().get("/hello").statusCode();
    }

    private long used() {
        return limiter.policy("hello").address("127.0.0.1").peekAndAwait().used();
    }

    @Test
    void waitingCallsCountAsLoadAndAShedCallIsNotCharged() {
        assertThat(hello()).isEqualTo(200);
        List<CompletableFuture<Integer>> waiting = Stream.generate(
                        () -> CompletableFuture.supplyAsync(LoadSheddingTest::hello, task -> new Thread(task).start()))
                .limit(2)
                .toList();
        await().until(() -> used() == 3);

        assertThat(hello()).isEqualTo(503);
        assertThat(used()).isEqualTo(3);

        limits.advance(Duration.ofMinutes(2));
        assertThat(waiting).map(CompletableFuture::join).containsOnly(200);
    }
}
