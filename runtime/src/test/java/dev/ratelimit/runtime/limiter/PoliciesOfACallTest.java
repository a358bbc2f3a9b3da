package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a policy's mode, its exemptions and the listeners do to a call. */
class PoliciesOfACallTest {
    private static final Rules ENFORCED = Rules.of("enforced", "1/h", "unlimited");
    private static final Rules SHADOW = Rules.of("shadow", "2/h", "unlimited", "mode=shadow");

    private final List<String> heard = new ArrayList<>();
    private final DecisionListener recording = new DecisionListener() {
        @Override
        public void admitted(Ticket permit) {
            heard.add("+" + permit.policy().name());
        }

        @Override
        public void refused(LimitResult.Refused refused) {
            heard.add("-" + refused.policy());
        }
    };
    private final OneNode node = new OneNode(recording);

    @Test
    void aShadowPolicyIsChargedAndReportedButNeverRefuses() {
        assertThat(node.passing(SHADOW, 0, 3)).isEqualTo(3);
        assertThat(heard).containsExactly("+shadow", "+shadow", "-shadow");
    }

    @Test
    void aShadowPolicyDecidesAsItWouldIfEnforced() {
        assertThat(node.passing(Rules.of("shadow", "5/s queue 10", "10/s burst 5", "mode=shadow"), 0, 10))
                .isEqualTo(10);
        node.time.advance(2 * SECOND);
        assertThat(heard).hasSize(10).containsOnly("+shadow");
    }

    @Test
    void aRefusedCallIsNotChargedToItsShadowPolicy() {
        for (int i = 0; i < 3; i++) {
            node.now(SHADOW.request(0, 1), ENFORCED.request(0, 1));
        }
        assertThat(node.available(SHADOW, 0)).isEqualTo(1);
    }

    @Test
    void aDisabledPolicyAndAnExemptCallerAreNeitherChargedNorReported() {
        Rules disabled = Rules.of("disabled", "blocked", "unlimited", "mode=disabled");
        Policy exempting = Rules.of("exempting", "blocked", "unlimited", "exempt=10.0.0.0/8")
                .policy();
        CallerHints inside = new CallerHints(exempting.keySources(false), null, null, Address.parse("10.0.0.1"), null);

        LimitResult.Admitted admitted =
                (LimitResult.Admitted) node.now(disabled.request(0, 1), LimitRequest.of(exempting, inside));
        admitted.tickets().get(0).settle(5);
        assertThat(admitted.tickets()).noneMatch(Ticket::counts);
        assertThat(heard).isEmpty();
        assertThat(node.store.status().keys()).isZero();
    }

    @Test
    void aListenerThatThrowsAffectsNeitherTheCallNorTheOtherListeners() {
        DecisionListener broken = (DecisionListener) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DecisionListener.class}, (proxy, method, arguments) -> {
                    throw new NoClassDefFoundError("staged");
                });
        assertThat(new OneNode(broken, recording).passing(ENFORCED, 0, 2)).isEqualTo(1);
        assertThat(heard).containsExactly("+enforced", "-enforced");
    }

    @Test
    void aFaultAfterAWaitEndsTheCall() {
        long start = node.time.nanos();
        Buckets broken = (Buckets) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Buckets.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("take")
                            && ((BucketRef) arguments[0]).key().isGlobal()
                            && node.time.nanos() > start) {
                        throw new IllegalStateException("staged");
                    }
                    return method.invoke(node.store, arguments);
                });
        Limiter limiter = new Limiter(broken, () -> 1, node.time, node.time, Rules.CALLERS, List.of(), 10);
        List<LimitRequest> call =
                List.of(Rules.of("queued", "1/s queue 1", "10/s").request(0, 1));
        assertThat(limiter.acquire(call, Origin.NOWHERE)).isCompleted();
        CompletableFuture<LimitResult> waiting = limiter.acquire(call, Origin.NOWHERE);

        node.time.advance(2 * SECOND);

        assertThat(waiting).isCompletedExceptionally();
    }
}
