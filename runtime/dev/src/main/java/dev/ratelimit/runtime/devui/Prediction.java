package dev.ratelimit.runtime.devui;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.limiter.fair.FairUse;
import dev.ratelimit.runtime.limiter.fair.Tier;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.DoublePredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What arithmetic expects of a scenario's steady streams. It leaves the bursts of ten out. */
final class Prediction {
    private static final int STEPS = 2000;
    private static final int HALVINGS = 50;

    private final Scenario scenario;
    private final Flow global;

    /** What the shared bucket passes in the last quarter of the run, each second. */
    private final double globalAtEnd;

    Prediction(Scenario scenario) {
        this.scenario = scenario;
        this.global = Flow.binding(
                scenario.global(),
                sum(actor -> Math.min(scenario.rate(actor), own(actor).rate())));
        this.globalAtEnd = secondsToGlobalRefusal() <= 0.75 * scenario.seconds()
                        && scenario.global().size() == 1
                ? global.rate()
                : Flow.bindingAtEnd(scenario.global(), sum(actor -> admitted(actor, 1)), scenario.seconds())
                        .rate();
    }

    Figures figures() {
        double ownRefusal = Stream.of(Actor.values())
                .mapToDouble(actor -> own(actor).secondsToOverflow(scenario.rate(actor)))
                .min()
                .orElseThrow();
        double first = Math.min(ownRefusal, secondsToGlobalRefusal());
        Map<Actor, Double> admitted = settled();
        double wait = Stream.of(Actor.values())
                .mapToDouble(actor ->
                        scenario.rate(actor) > own(actor).rate() ? own(actor).longestWait() : 0)
                .max()
                .orElseThrow();
        boolean saturated = sum(actor -> admitted(actor, 1)) > global.rate();
        return new Figures(
                first <= scenario.seconds() ? first : null,
                Figures.byActor(actor ->
                        scenario.rate(actor) == 0 ? 0 : 1 - requireNonNull(admitted.get(actor)) / scenario.rate(actor)),
                sum(actor -> requireNonNull(admitted.get(actor))),
                wait + (saturated ? global.longestWait() : 0));
    }

    /** How full the shared bucket is after this time, from 0 to 1. */
    double globalLevel(double seconds) {
        return Math.min(ceiling(seconds), excess(seconds)) / global.capacity();
    }

    /** The same for the attacker's own. */
    double attackerLevel(double seconds) {
        return Math.min(1, seconds / own(Actor.ATTACKER).secondsToOverflow(scenario.attackRate()));
    }

    private double secondsToGlobalRefusal() {
        return IntStream.rangeClosed(1, STEPS)
                .mapToDouble(step -> scenario.seconds() * step / STEPS)
                .filter(seconds -> excess(seconds) > ceiling(seconds))
                .findFirst()
                .orElse(Flow.NEVER);
    }

    private double excess(double seconds) {
        return Math.max(0, sum(actor -> own(actor).passed(scenario.rate(actor), seconds)) - global.rate() * seconds);
    }

    private double ceiling(double seconds) {
        return global.capacity() * (1 - keptFromAttacker(seconds) / 100.0);
    }

    /** In percent. The users are known from the start. A reserve comes to know an attacker too, unless its accounts are always new. */
    private int keptFromAttacker(double seconds) {
        if (scenario.attackRate() == 0) {
            return 0;
        }
        if (scenario.fair()) {
            boolean light = scenario.attackRate() / accounts() <= FairUse.LIGHT_PART * global.rate();
            return (light ? Tier.LIGHT : Tier.HEAVY).reservedPercent();
        }
        double knownAfter =
                switch (scenario.accounts()) {
                    case ONE -> scenario.knownAfterSeconds();
                    case ROTATING -> scenario.knownAfterSeconds() > 0 ? Flow.NEVER : 0;
                    case AGED -> 0;
                };
        return seconds < knownAfter ? scenario.reservePercent() : 0;
    }

    private double accounts() {
        return switch (scenario.accounts()) {
            case ONE -> 1;
            case ROTATING -> Flow.NEVER;
            case AGED -> Scenario.AGED_ACCOUNTS;
        };
    }

    /** The shared bucket gives every call the same chance, except that a reserve or fair use serves the users first. */
    private Map<Actor, Double> settled() {
        if (keptFromAttacker(scenario.seconds()) == 0) {
            double chance = largest(each -> sum(actor -> admitted(actor, each)) <= globalAtEnd);
            return Figures.byActor(actor -> admitted(actor, chance));
        }
        double user = admitted(Actor.A, largest(each -> 2 * admitted(Actor.A, each) <= globalAtEnd));
        double attacker = Math.min(admitted(Actor.ATTACKER, 1), globalAtEnd - 2 * user);
        return Figures.byActor(actor -> actor == Actor.ATTACKER ? attacker : user);
    }

    /** A call that the shared bucket refuses gets its own token back, but not its place in a queue. */
    private double admitted(Actor actor, double chance) {
        Flow own = own(actor, (limits, load) -> Flow.bindingAtEnd(limits, load, scenario.seconds()));
        double rate = scenario.rate(actor);
        return own.queue() > 0 ? chance * Math.min(rate, own.rate()) : Math.min(chance * rate, own.rate());
    }

    private Flow own(Actor actor) {
        return own(actor, Flow::binding);
    }

    private Flow own(Actor actor, BiFunction<Limits, Double, Flow> binding) {
        double accounts = actor == Actor.ATTACKER && !scenario.perKey().isBlocked() ? accounts() : 1;
        if (accounts == Flow.NEVER) {
            return Flow.binding(Limits.UNLIMITED, scenario.rate(actor));
        }
        Flow each = binding.apply(scenario.perKey(), scenario.rate(actor) / accounts);
        return new Flow(each.rate() * accounts, each.burst() * accounts, each.queue() * accounts);
    }

    private static double sum(ToDoubleFunction<Actor> value) {
        return Stream.of(Actor.values()).mapToDouble(value).sum();
    }

    /** The largest chance that fits. */
    private static double largest(DoublePredicate fits) {
        double chance = 0;
        for (int i = 1; i <= HALVINGS; i++) {
            chance += fits.test(chance + Math.scalb(1.0, -i)) ? Math.scalb(1.0, -i) : 0;
        }
        return fits.test(1) ? 1 : chance;
    }
}
