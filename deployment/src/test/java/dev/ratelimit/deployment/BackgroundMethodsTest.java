package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.vertx.ConsumeEvent;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jboss.jandex.Index;
import org.junit.jupiter.api.Test;

class BackgroundMethodsTest {
    static class Keys {
        @Scheduled(every = "1h")
        @RateLimited("jobs")
        void scheduled() {}

        @ConsumeEvent(blocking = true)
        @RateLimited("jobs")
        void consumer(String tenant) {}

        @ConsumeEvent(blocking = true)
        @RateLimited(value = "jobs", keyFrom = "tenant")
        void keyed(String tenant) {}

        @RateLimited("jobs")
        void calledByAnyone() {}
    }

    @RateLimited("jobs")
    static class Threads {
        @ConsumeEvent
        void plainConsumer(String text) {}

        @ConsumeEvent
        Uni<String> reactiveConsumer(String text) {
            return Uni.createFrom().item(text);
        }

        @Scheduled(every = "1h")
        @NonBlocking
        void nonBlocking() {}

        @Scheduled(every = "1h")
        void onWorker() {}
    }

    @Test
    void namesEachMethodWhoseCallsCanOnlyShareABucket() throws IOException {
        for (Map<String, String> policy :
                List.of(Map.<String, String>of(), Map.of("per-key", "1/s", "global", "9/s"))) {
            assertThat(warnings(Keys.class, policy))
                    .hasSize(2)
                    .allMatch(warning -> warning.contains("share one per-key bucket"))
                    .anyMatch(warning -> warning.contains("#scheduled()"))
                    .anyMatch(warning -> warning.contains("#consumer()"));
        }
    }

    @Test
    void saysNothingIfThePolicyNeedsNoCallerOrAsksABean() throws IOException {
        assertThat(warnings(Keys.class, Map.of("global", "1/s"))).isEmpty();
        assertThat(warnings(Keys.class, Map.of("per-key", "1/s", "key", "bean:tenant")))
                .isEmpty();
    }

    @Test
    void namesEachPlainMethodOnAnEventLoop() throws IOException {
        assertThat(warnings(Threads.class, Map.of("global", "1/s")))
                .hasSize(2)
                .anyMatch(warning -> warning.contains("#plainConsumer() runs on an event loop"))
                .anyMatch(warning -> warning.contains("#nonBlocking() runs on an event loop"));
    }

    private static List<String> warnings(Class<?> bean, Map<String, String> policy) throws IOException {
        Index index = Index.of(bean, String.class);
        LimitedMethodsBuildItem found = new AnnotationScanner(index, index).scan(List.of());
        return new BackgroundMethods(name -> policy.get(name.replace("quarkus.rate-limit.policies.jobs.", "")))
                .warnings(found.methods);
    }
}
