package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusDevModeTest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LiveReloadTest {

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addClass(Resource.class)
                    .addAsResource(
                            new StringAsset(Apps.expand("""
                    .default.per-key=1/h
                    quarkus.rate-limit.cluster.bind-address=127.0.0.1
                    quarkus.rate-limit.cluster.port=%d
                    quarkus.rate-limit.cluster.members=127.0.0.1
                    quarkus.rate-limit.store.timeout=10s
                    """.formatted(Apps.freePort()))), "application.properties"));

    @Path("/")
    public static class Resource {
        @GET
        @RateLimited
        public void get() {}
    }

    /** The node binds the same port each time, so a leaked one would fail the reload. */
    @Test
    void eachReloadAppliesTheNewLimitAndLeaksNothing() {
        assertThat(Apps.statuses(2, "/")).containsExactly(204, 429);
        for (int limit = 2; limit <= 6; limit++) {
            int next = limit;
            APP.modifyResourceFile(
                    "application.properties", text -> text.replace("=" + (next - 1) + "/h", "=" + next + "/h"));
            assertThat(Apps.statuses(limit + 1, "/")).endsWith(204, 429).containsOnlyOnce(429);
        }
        await().untilAsserted(() -> {
            assertThat(threads("rate-limit-timer")).isEqualTo(1);
            assertThat(threads("rate-limit-tasks")).isBetween(1L, 2L);
            assertThat(threads("rate-limit-ticks")).isEqualTo(1);
            assertThat(threads("TcpServer.Acceptor")).isEqualTo(1);
            assertThat(threads("Timer runner")).isEqualTo(1);
        });
    }

    private static long threads(String name) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().contains(name))
                .count();
    }
}
