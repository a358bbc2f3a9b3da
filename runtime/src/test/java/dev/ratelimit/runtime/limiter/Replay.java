package dev.ratelimit.runtime.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Puts calls to the production limiter, on a clock that jumps from one event to the next. */
final class Replay {

    private static final long MILLI = 1_000_000;

    private record Alarm(long nanos, Runnable task) {}

    private final Queue<Alarm> alarms = new PriorityQueue<>(Comparator.comparingLong(Alarm::nanos));
    private final Limiter limiter;
    private final Rules rules;
    private long nowNanos;

    private Replay(Setting setting) {
        Clock clock = () -> nowNanos;
        limiter = Rules.limiter(
                new LocalStore(Integer.MAX_VALUE, clock), clock, (nanos, task) -> alarms.add(new Alarm(nanos, task)));
        rules = Rules.of(limit(setting.perCaller()), limit(setting.perServer()));
    }

    static List<Fate> of(Setting setting, List<Arrival> arrivals) {
        Replay replay = new Replay(setting);
        List<CompletableFuture<Fate>> fates = new ArrayList<>();
        for (Arrival arrival : arrivals) {
            replay.runUntil(arrival.millis() * MILLI);
            fates.add(replay.call(arrival));
        }
        replay.runUntil(replay.nowNanos + TimeUnit.HOURS.toNanos(1));
        assertThat(fates).allMatch(CompletableFuture::isDone);
        return fates.stream().map(CompletableFuture::join).toList();
    }

    private CompletableFuture<Fate> call(Arrival arrival) {

        return limiter.acquire(rules.call(arrival.caller().hashCode()), Origin.NOWHERE)
                .thenApply(outcome -> {
                    long waitedNanos = nowNanos - arrival.millis() * MILLI;
                    Fate.Kind admitted = waitedNanos == 0 ? Fate.Kind.PASSED : Fate.Kind.DELAYED;
                    return new Fate(
                            arrival,
                            outcome instanceof LimitResult.Admitted ? admitted : Fate.Kind.REJECTED,
                            waitedNanos / MILLI);
                });
    }

    private void runUntil(long nanos) {
        while (!alarms.isEmpty() && alarms.element().nanos() <= nanos) {
            Alarm due = alarms.remove();
            nowNanos = Math.max(nowNanos, due.nanos());
            due.task().run();
        }
        nowNanos = nanos;
    }

    private static String limit(Zone zone) {
        return zone == null ? "unlimited" : zone.ours();
    }
}
