package dev.ratelimit.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ClockTimerTest {
    @Test
    void laterTasksRunAfterOneHasThrownAnError() {
        CompletableFuture<String> later = new CompletableFuture<>();
        try (ClockTimer timer = new ClockTimer(new SteadyClock())) {
            timer.at(0, () -> {
                throw new NoClassDefFoundError("staged");
            });
            timer.at(1, () -> later.complete("ran"));

            assertThat(later).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("ran");
        }
    }
}
