package dev.ratelimit.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PeriodicTasksTest {
    @Test
    void aTaskRunsAgainAfterAnExceptionOrAnError() {
        AtomicInteger runs = new AtomicInteger();
        CompletableFuture<Integer> survived = new CompletableFuture<>();
        try (PeriodicTasks tasks = new PeriodicTasks(1, Thread::new)) {
            tasks.every(Duration.ofMillis(1), () -> {
                switch (runs.incrementAndGet()) {
                    case 1 -> throw new IllegalStateException("staged");
                    case 2 -> throw new OutOfMemoryError("staged");
                    default -> survived.complete(runs.get());
                }
            });

            assertThat(survived).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(3);
        }
    }
}
