package dev.ratelimit.runtime.caller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Plan;
import dev.ratelimit.runtime.limiter.Rules;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    @Test
    void aFailedKeyBeanRefusesCallsOnceThePlanBeanHasGivenAQuota() {
        Rules sold = Rules.of("sold", "10/s", "unlimited", "key=bean:tenant, ip", "plan-from=bean:billing");
        Deque<Uni<String>> tenants = new ArrayDeque<>();
        List<List<String>> asked = new ArrayList<>();
        CallerResolver resolver = new CallerResolver(
                new Resolvers(
                        Map.of("tenant", caller -> tenants.remove()),
                        Map.of("billing", caller -> {
                            asked.add(caller.keys());
                            return Uni.createFrom()
                                    .item(
                                            caller.keys().get(0).equals("acme")
                                                    ? Plan.withLimits("9 per calendar month")
                                                            .withName("custom")
                                                    : null);
                        }),
                        Duration.ofSeconds(20)),
                64);
        Uni<String> failure = Uni.createFrom().failure(new IllegalStateException("staged"));
        tenants.addAll(List.of(failure, Uni.createFrom().item("acme"), failure));

        List<ResolvedCaller> calls = Stream.generate(() -> resolver.resolve(
                                sold.policy(), CallerHints.of(sold.policy().key(), null), Origin.NOWHERE)
                        .join())
                .limit(3)
                .toList();

        assertThat(calls).map(ResolvedCaller::isTooUncertain).containsExactly(false, false, true);
        assertThat(calls.get(1).plan()).isEqualTo("custom");
        assertThat(asked.get(1)).hasSize(2).startsWith("acme");
    }
}
