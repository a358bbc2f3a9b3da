package dev.ratelimit.runtime.devui;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.time.FakeTime;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plays a scenario on the production limiter, with a fake clock and buckets of its own. The same scenario always gives
 * the same run.
 */
public final class Simulator {
    private static final String NAME = "simulator";
    private static final int LEVEL_SAMPLES = 200;

    /** How full each bucket is, from 0 to 1; null where there is no such bucket. */
    public record Levels(
            double seconds,
            @Nullable Double shared,
            @Nullable Double user,
            @Nullable Double attacker,
            @Nullable Double predicted) {}

    /** @param startSeconds when each of the burst's admitted calls started, counted from the burst */
    public record Burst(double seconds, List<Double> startSeconds, int refused) {}

    public record Run(
            double seconds,
            List<Levels> levels,
            Map<Actor, List<Scoreboard.Slot>> slots,
            List<Burst> bursts,
            Figures predicted,
            Figures outcome,
            @Nullable String note) {}

    private final FakeTime time = new FakeTime();
    private final LocalStore store = new LocalStore(Integer.MAX_VALUE, time);
    private final CallerResolver callers = new CallerResolver(Resolvers.NONE, 64);
    private final Limiter limiter = new Limiter(store, () -> 1, time, time, callers, List.of(), Integer.MAX_VALUE);
    private final Random random = new Random(1);
    private final List<CompletableFuture<?>> warmingUp = new ArrayList<>();
    private final Scenario scenario;
    private final Prediction prediction;
    private final Policy policy;
    private final Scoreboard scores;
    private final long startNanos;
    private long accounts;

    private Simulator(Scenario scenario) {
        this.scenario = scenario;
        this.prediction = new Prediction(scenario);
        this.scores = new Scoreboard(scenario.seconds());
        this.startNanos = nanos(scenario.fair() ? scenario.calmSeconds() : scenario.knownAfterSeconds());
        this.policy = policy(scenario);
    }

    /** Read as the configuration is. A reserve needs a global limit there, so the scenario's limits are put in afterwards. */
    private static Policy policy(Scenario scenario) {
        SmallRyeConfig config = new SmallRyeConfigBuilder()
                .withDefaultValue(PolicyNames.property(NAME, "global"), "1/s")
                .withDefaultValue(PolicyNames.property(NAME, "fair"), String.valueOf(scenario.fair()))
                .withDefaultValue(PolicyNames.property(NAME, "reserve"), scenario.reservePercent() + "%")
                .withDefaultValue(
                        PolicyNames.property(NAME, "known-after"),
                        Duration.ofNanos(nanos(scenario.knownAfterSeconds())).toString())
                .build();
        return requireNonNull(Settings.read(config).policies().get(NAME))
                .with(scenario.perKey(), scenario.global(), Mode.ENFORCE);
    }

    static Run play(Scenario scenario) {
        return new Simulator(scenario).play();
    }

    private Run play() {
        // The users and any aged accounts have been here before, so that a reserve knows them.
        Stream.concat(
                        Stream.of(Actor.A.name(), Actor.B.name()),
                        Stream.generate(() -> account(Actor.ATTACKER))
                                .limit(scenario.accounts() == Scenario.Accounts.AGED ? Scenario.AGED_ACCOUNTS : 0))
                .forEach(account -> {
                    // Each finds room, so it is not left waiting.
                    callUncounted(account);
                    store.clear();
                });
        for (long n = 0; (double) n < scenario.calmLoad() * scenario.calmSeconds(); n++) {
            time.runUntil(nanos((double) n / scenario.calmLoad()));
            callUncounted(account(draw(scenario.calmLoad())));
        }
        time.runUntil(startNanos);
        // The run starts with empty queues and full buckets.
        warmingUp.forEach(call -> call.cancel(false));
        store.clear();

        planCall(0);
        List<Supplier<Burst>> bursts = scenario.bursts().stream()
                .filter(at -> at < scenario.seconds())
                .map(this::planBurst)
                .toList();
        List<Levels> levels = new ArrayList<>();
        for (int i = 0; i <= LEVEL_SAMPLES; i++) {
            time.runUntil(startNanos + nanos(scenario.seconds() * i / LEVEL_SAMPLES));
            levels.add(levels());
        }
        // Those who still wait get their turn.
        time.runUntil(Limit.FOREVER);
        return new Run(
                scenario.seconds(),
                levels,
                scores.slots(),
                bursts.stream().map(Supplier::get).toList(),
                prediction.figures(),
                scores.figures(),
                scenario.perKey().hasConcurrency() || scenario.global().hasConcurrency()
                        ? "Simulated calls take no time, so a concurrency limit refuses none of them."
                        : null);
    }

    /** Calls come evenly, and whose each is, is drawn. Streams that each kept a beat would favour the fastest. */
    private void planCall(long number) {
        double seconds = ((double) number + 0.5) / scenario.load();
        if (seconds < scenario.seconds()) {
            time.at(startNanos + nanos(seconds), () -> {
                call(draw(scenario.load()));
                planCall(number + 1);
            });
        }
    }

    /** The users have their rates, and the attacker the rest of the load. */
    private Actor draw(double load) {
        double draw = random.nextDouble(load);
        return draw < scenario.userRate() ? Actor.A : draw < 2 * scenario.userRate() ? Actor.B : Actor.ATTACKER;
    }

    private String account(Actor actor) {
        return switch (actor == Actor.ATTACKER ? scenario.accounts() : Scenario.Accounts.ONE) {
            case ONE -> actor.name();
            case ROTATING -> "account-" + accounts++;
            case AGED -> "account-" + accounts++ % Scenario.AGED_ACCOUNTS;
        };
    }

    private void callUncounted(String account) {
        CompletableFuture<LimitResult> call = limiter.acquire(List.of(request(account)), Origin.NOWHERE);
        call.thenAccept(Simulator::end);
        if (!call.isDone()) {
            warmingUp.add(call);
        }
    }

    private static void end(LimitResult result) {
        if (result instanceof LimitResult.Admitted admitted) {
            admitted.tickets().forEach(ticket -> {
                ticket.judge(false);
                ticket.close();
            });
        }
    }

    private Supplier<Burst> planBurst(double seconds) {
        List<Double> starts = new ArrayList<>();
        time.at(
                startNanos + nanos(seconds),
                () -> IntStream.range(0, Scenario.BURST)
                        .forEach(i -> call(Actor.A).thenAccept(outcome -> {
                            if (outcome instanceof LimitResult.Admitted admitted) {
                                starts.add((double) admitted.tickets().get(0).waitedNanos() / 1e9);
                            }
                        })));
        return () -> new Burst(seconds, starts, Scenario.BURST - starts.size());
    }

    private CompletableFuture<LimitResult> call(Actor actor) {
        double arrived = now();
        return limiter.acquire(List.of(request(account(actor))), Origin.NOWHERE).whenComplete((outcome, never) -> {
            scores.note(actor, arrived, now(), outcome instanceof LimitResult.Admitted);
            end(outcome);
        });
    }

    private Levels levels() {
        Double shared = level(policy.globalKey(), scenario.global());
        Double attacker =
                scenario.accounts() != Scenario.Accounts.ONE ? null : level(keyOf(Actor.ATTACKER), scenario.perKey());
        Double predicted = null;
        if (shared != null) {
            predicted = prediction.globalLevel(now());
        } else if (attacker != null) {
            predicted = prediction.attackerLevel(now());
        }
        return new Levels(now(), shared, level(keyOf(Actor.A), scenario.perKey()), attacker, predicted);
    }

    private @Nullable Double level(BucketKey key, Limits limits) {
        // Calls take no time, so they never fill a concurrency limit.
        if (limits.asList().stream().allMatch(Limit::countsCalls)) {
            return null;
        }

        BucketRef ref = policy.bucket(key, limits, time);
        Bucket bucket =
                new Bucket(store.apply(ref, new Op.Read(), InProgress.NONE).join(), ref.limits(), time.nanos());
        return IntStream.range(0, limits.size())
                .mapToDouble(
                        i -> (double) BucketUsage.of(bucket, ref.limits(), i).used()
                                / Flow.of(limits.get(i)).capacity())
                .max()
                .orElseThrow();
    }

    private LimitRequest request(String key) {
        return LimitRequest.of(policy, CallerHints.of(policy.keySources(true), key));
    }

    private BucketKey keyOf(Actor actor) {
        return callers.resolve(policy, request(actor.name()).hints(), Origin.NOWHERE)
                .join()
                .bucket();
    }

    private double now() {
        return (double) (time.nanos() - startNanos) / 1e9;
    }

    private static long nanos(double seconds) {
        return Math.round(seconds * 1e9);
    }
}
