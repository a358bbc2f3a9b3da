package dev.ratelimit.runtime.limiter.fair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Attacks that are made to beat fair use. The manual's table has the figures that this prints. */
class AttacksTest {
    private static final int FROM = 180;
    private static final int UNTIL = 240;

    enum Attack {
        FLOOD(traffic -> traffic.group(1).sends(1736, FROM, UNTIL)),
        NEW_ACCOUNTS(traffic -> traffic.group(Traffic.ROTATING).sends(1736, FROM, UNTIL)),
        AGED_ACCOUNTS(traffic -> traffic.group(200).sends(200, 0, FROM).sends(1736, FROM, UNTIL)),
        MANY_AGED_ACCOUNTS(traffic -> traffic.group(10_000).sends(300, 0, FROM).sends(1736, FROM, UNTIL)),
        JUST_UNDER_LIGHT(traffic -> traffic.group(87).sends(1736, FROM, UNTIL)),
        PULSES(traffic -> {
            Traffic.Group attacker = traffic.group(1);
            IntStream.range(0, UNTIL / 30).forEach(pulse -> attacker.sends(10_000, 30.0 * pulse, 30.0 * pulse + 1));
        }),
        SLOW_RAMP(traffic -> {
            Traffic.Group attacker = traffic.group(1);
            IntStream.range(0, UNTIL / 10)
                    .forEach(step ->
                            attacker.sends(1736.0 * (step + 1) / (UNTIL / 10.0), 10.0 * step, 10.0 * step + 10));
        }),
        LARGE_USUAL_RATE(traffic -> traffic.group(200).sends(480, 0, FROM).sends(1736, FROM, UNTIL));

        @SuppressWarnings("ImmutableEnumChecker")
        private final Consumer<Traffic> plan;

        Attack(Consumer<Traffic> plan) {
            this.plan = plan;
        }
    }

    /** What two heavy regulars, 500 occasional regulars and 50 light newcomers lose, in percent. */
    private static List<Double> losses(Rules rules, Attack attack) {
        Traffic traffic = new Traffic(rules, Traffic.Balancing.ONE_NODE);
        List<Traffic.Group> honest = List.of(
                traffic.group(2).sends(578, 0, UNTIL),
                traffic.group(500).sends(25, 0, UNTIL),
                traffic.group(50).sends(50, FROM + 10, UNTIL));
        attack.plan.accept(traffic);
        traffic.measureFrom(FROM);
        traffic.runUntil(UNTIL);
        return honest.stream()
                .map(group -> Math.round(10 * group.percentLost()) / 10.0)
                .toList();
    }

    @ParameterizedTest
    @EnumSource(Attack.class)
    void noAttackTakesWhatHeavyRegularsUsuallyGet(Attack attack) {
        List<Double> plain = losses(Traffic.PLAIN, attack);
        List<Double> fair = losses(Traffic.FAIR, attack);
        System.out.println(attack + ": plain " + plain + ", fair " + fair);

        assertThat(plain.get(0)).isPositive();
        assertThat(fair.get(0)).isLessThan(1);
    }
}
