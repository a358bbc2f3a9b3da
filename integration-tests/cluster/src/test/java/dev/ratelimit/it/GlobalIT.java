package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Sender;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedNodes.class)
class GlobalIT {

    private static final Bound PER_KEY = new Bound(20, 20);
    private static final Bound GLOBAL = new Bound(50, 50);

    @Test
    void everyWindowStaysWithinTheGlobalAndThePerKeyBound(Nodes nodes) throws InterruptedException {
        String greedy = Nodes.newUser();
        Duration length = Duration.ofSeconds(4);

        Calls calls = nodes.load()
                .paced(
                        length,
                        List.of(
                                new Sender(90, turn -> nodes.request(turn, greedy, "/total")),
                                new Sender(60, turn -> nodes.request(turn, Nodes.newUser(), "/total"))));

        assertThat(calls.failures()).isEmpty();
        assertThat(GLOBAL.tightestWindow(calls)).matches(Bound.Window::withinBound);
        assertThat(PER_KEY.tightestWindow(calls.of(greedy))).matches(Bound.Window::withinBound);
        // Refusing everything would also be within the bound. This is the refill alone, without the burst.
        assertThat((long) calls.admitted()).isGreaterThanOrEqualTo(GLOBAL.perSecond() * length.toSeconds());
    }
}
