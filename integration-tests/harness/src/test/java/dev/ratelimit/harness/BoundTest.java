package dev.ratelimit.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoundTest {

    private static final Request REQUEST = new Request("a", URI.create("http://127.0.0.1/"), Map.of());

    private final Bound bound = new Bound(10, 2);

    @Test
    void aBurstAndThenTheRateJustFit() {
        Bound.Window window = tightest(at(0), at(0), at(100), at(200), at(300));

        assertThat(window.withinBound()).isTrue();
        assertThat(window.admitted()).isEqualTo(window.allowed());
    }

    @Test
    void oneCallAMillisecondEarlyIsOver() {
        assertThat(tightest(at(0), at(0), at(100), at(199))).isEqualTo(new Bound.Window(Duration.ofMillis(199), 4, 3));
    }

    @Test
    void findsAShortExcessInARunWhoseTotalIsLow() {
        Bound.Window window = tightest(at(9000), at(5010), at(0), at(5000), at(5020));

        assertThat(window).isEqualTo(new Bound.Window(Duration.ofMillis(20), 3, 2));
        assertThat(window.withinBound()).isFalse();
    }

    @Test
    void answersThatArriveTogetherMayHaveBeenDecidedApart() {
        assertThat(tightest(call(0, 300, 200), call(100, 300, 200), call(200, 300, 200), at(300))
                        .withinBound())
                .isTrue();
    }

    @Test
    void onlyAdmittedCallsCount() {
        assertThat(tightest(at(0), call(0, 0, 429), call(0, 0, 429), call(0, 0, 500))
                        .admitted())
                .isOne();
    }

    private Bound.Window tightest(Call... calls) {
        return bound.tightestWindow(new Calls(List.of(calls)));
    }

    private static Call at(long millis) {
        return call(millis, millis, 200);
    }

    private static Call call(long sentMillis, long answeredMillis, int status) {
        return new Call(REQUEST, sentMillis * 1_000_000, answeredMillis * 1_000_000, status, "");
    }
}
