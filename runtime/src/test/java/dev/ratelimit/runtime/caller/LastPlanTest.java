package dev.ratelimit.runtime.caller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Plan;
import dev.ratelimit.runtime.limiter.Rules;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LastPlanTest {

    private final Rules rules = Rules.of(
            "test",
            "100 per calendar month",
            "unlimited",
            "plan-from=bean:billing",
            "plans.pro=1000 per calendar month");
    private Uni<Plan> answer;
    private final CallerResolver callers =
            new CallerResolver(new Resolvers(Map.of(), Map.of("billing", caller -> answer), Duration.ofMillis(20)), 64);

    private ResolvedCaller resolve(long caller, Uni<Plan> bean) {
        answer = bean;
        return callers.resolve(rules.policy(), rules.request(caller, 1).hints(), Origin.NOWHERE)
                .join();
    }

    @Test
    void aCallerKeepsTheLastPlanAndTheSameBucketWhileTheBeanFailsOrIsSlow() {
        ResolvedCaller pro = resolve(0, Uni.createFrom().item(Plan.named("pro")));
        assertThat(pro.plan()).isEqualTo("pro");

        assertThat(resolve(0, Uni.createFrom().nothing())).isEqualTo(pro);
        assertThat(resolve(0, Uni.createFrom().failure(new IllegalStateException("staged"))))
                .isEqualTo(pro);
        assertThat(resolve(1, Uni.createFrom().nothing()).limits())
                .as("another caller's")
                .isEqualTo(rules.perKey());
    }

    @Test
    void aCallerWhoHasLeftThePlanDoesNotGetItBack() {
        resolve(0, Uni.createFrom().item(Plan.named("pro")));
        ResolvedCaller free = resolve(0, Uni.createFrom().nullItem());
        assertThat(free.limits()).isEqualTo(rules.perKey());

        assertThat(resolve(0, Uni.createFrom().nothing())).isEqualTo(free);
    }
}
