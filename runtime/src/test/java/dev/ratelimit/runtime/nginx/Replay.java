package dev.ratelimit.runtime.nginx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.limiter.Claim;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Outcome;
import dev.ratelimit.runtime.limiter.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Clock;
import dev.ratelimit.runtime.store.LocalStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Puts calls to the production limiter, on a clock that jumps from one event to the next. */
final class Replay {

    private static final long MILLI = 1_000_000;

    private record Alarm(long nanos, Runnable task) {}

    private final Queue<Alarm> alarms = new PriorityQueue<>(Comparator.comparingLong(Alarm::nanos));
    private final Limiter limiter;
    private final Policy policy;
    private final Allowance perKey;
    private long nowNanos;

    private Replay(Setting setting) {
        Clock clock = () -> nowNanos;
        limiter = new Limiter(
                new LocalStore(new ConcurrentHashMap<>(), clock),
                clock,
                (nanos, task) -> alarms.add(new Alarm(nanos, task)));
        perKey = allowance(setting.perCaller());
        policy = new Policy(
                "nginx",
                BucketKey.global(0, 0),
                allowance(setting.perServer()),
                false,
                Policy.WhenStoreFails.REJECT,
                null);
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
        BucketKey caller = BucketKey.perKey(arrival.caller().hashCode(), 0);
        return limiter.acquire(List.of(new Claim(policy, caller, perKey, 1, Limit.FOREVER)))
                .thenApply(outcome -> {
                    long waitedNanos = nowNanos - arrival.millis() * MILLI;
                    Fate.Kind admitted = waitedNanos == 0 ? Fate.Kind.PASSED : Fate.Kind.DELAYED;
                    return new Fate(
                            arrival,
                            outcome instanceof Outcome.Admitted ? admitted : Fate.Kind.REJECTED,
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

    private static Allowance allowance(Zone zone) {
        return LimitSyntax.parse(zone == null ? "unlimited" : zone.ours());
    }
}
