package dev.ratelimit.runtime.entry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitRequest.CostKind;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallScopeTest {

    private static final Rules API = Rules.of("api", "10/h", "unlimited");
    private static final Rules LOGIN = Rules.of("login", "10/h", "unlimited", "count=failures");
    private static final Rules SLOT = Rules.of("slot", "1 concurrent", "unlimited");
    private static final Rules NEVER = Rules.of("never", "blocked", "unlimited");

    private final OneNode node = new OneNode();
    private final Admission admission = new Admission(node.limiter, 2);
    private boolean wrongPassword;

    private final CallScope scope = CallScope.ofRequest(
            new Origin() {
                @Override
                public boolean loginFailed() {
                    return wrongPassword;
                }
            },
            EntryPoint.NONE);

    private static LimitedMethod endpoint(Rules rules) {
        MethodSpec.Annotation annotation =
                new MethodSpec.Annotation(rules.policy().name(), 1, Limit.FOREVER, null, null);
        return new LimitedMethod(
                new MethodSpec("A#a()", MethodSpec.Role.ENDPOINT, false, List.of(annotation), Map.of()),
                new PolicyRegistry(List.of(rules.policy())));
    }

    private static LimitRequest costing(Rules rules, long cost, CostKind kind) {
        return new LimitRequest(rules.policy(), rules.request(0, 1).hints(), cost, kind, Limit.FOREVER);
    }

    private RuntimeException pay(CallScope payer, LimitRequest request) {
        return admission.start(payer, List.of(request)).join();
    }

    private void pay(Rules rules, long cost) {
        assertThat(pay(scope, rules.request(0, cost))).isNull();
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "2, 8", "5, 5"})
    void anEndpointOwesWhatItsPathHasNotPaid(long cost, long available) {
        pay(API, 2);
        pay(API, cost);
        assertThat(node.available(API, 0)).isEqualTo(available);
    }

    @Test
    void aCostThatCanNeverFitIsNotHiddenByWhatThePathPaid() {
        pay(API, 2);
        RateLimitExceededException refused = (RateLimitExceededException) pay(scope, API.request(0, 11));
        assertThat(refused.refusal().reason()).isEqualTo(Refusal.Reason.NEVER_FITS);
        assertThat(node.available(API, 0)).isEqualTo(10);
    }

    @Test
    void anotherPolicyAndACallToABeanPayNothingTowardsAnEndpoint() {
        pay(LOGIN, 1);
        pay(scope.inner(), API.request(0, 1));
        assertThat(scope.unpaid(API.call(0))).isEqualTo(API.call(0));
    }

    @ParameterizedTest
    @CsvSource({"0, 10", "2, 8", "7, 3"})
    void aPolicyThatWasPaidInTwoPartsIsSettledAsOne(long actual, long available) {
        pay(API, 1);
        pay(API, 5);
        scope.permit().settle(actual);
        assertThat(node.available(API, 0)).isEqualTo(available);
    }

    @ParameterizedTest
    @CsvSource({"false, 10", "true, 9"})
    void aRefusedRequestGetsItsTokensBackUnlessItTriedAWrongPassword(boolean loginFailed, long available) {
        pay(LOGIN, 1);
        wrongPassword = loginFailed;
        assertThat(pay(scope, NEVER.request(0, 1))).isInstanceOf(RateLimitExceededException.class);
        scope.end(CallOutcome.FAILURE);
        assertThat(node.available(LOGIN, 0)).isEqualTo(available);
    }

    @ParameterizedTest
    @CsvSource({"true, 10", "false, 9"})
    void onlyTheFirstOutcomeCountsAndOnlyWhereFailuresDo(boolean succeeded, long available) {
        pay(LOGIN, 1);
        pay(API, 1);
        scope.judge(succeeded ? CallOutcome.SUCCESS : CallOutcome.FAILURE);
        scope.judge(succeeded ? CallOutcome.FAILURE : CallOutcome.SUCCESS);
        assertThat(node.available(LOGIN, 0)).isEqualTo(available);
        assertThat(node.available(API, 0)).isEqualTo(9);
    }

    @Test
    void aRunningMethodKeepsItsSlotAndMayStillSucceed() {
        pay(SLOT, 1);
        pay(LOGIN, 1);
        scope.enter(endpoint(SLOT));
        scope.end(CallOutcome.FAILURE);
        assertThat(node.available(SLOT, 0)).isZero();

        scope.judge(CallOutcome.SUCCESS);
        scope.leave();
        assertThat(node.available(SLOT, 0)).isOne();
        assertThat(node.available(LOGIN, 0)).isEqualTo(10);
    }

    @Test
    void aTicketThatComesAfterTheEndIsEndedAndItsMethodDoesNotStart() {
        scope.end(CallOutcome.SUCCESS);
        pay(LOGIN, 1);
        pay(SLOT, 1);
        assertThat(node.available(LOGIN, 0)).isEqualTo(10);
        assertThat(node.available(SLOT, 0)).isOne();
        assertThatThrownBy(() -> scope.enter(endpoint(SLOT))).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void aNestedEndpointPaysEachPolicyOnceAndEndsNothing() {
        pay(API, 1);
        scope.enter(endpoint(API));
        for (Rules rules : List.of(API, LOGIN, LOGIN, NEVER)) {
            CallScope nested = scope.inner(endpoint(rules));
            if (pay(nested, rules.request(0, 1)) == null) {
                nested.enter(endpoint(rules));
                nested.permit().settle(rules.equals(API) ? 0 : 1);
                nested.leave();
            }
            nested.end(CallOutcome.SUCCESS);
        }
        scope.leave();
        scope.end(CallOutcome.FAILURE);
        assertThat(node.available(API, 0)).isEqualTo(9);
        assertThat(node.available(LOGIN, 0)).isEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource({"false, true, 9", "true, true, 4", "false, false, 4"})
    void anEstimateIsSettledAtOneIfTheCallFailsBeforeTheMethodsBody(boolean bodyStarts, boolean fails, long available) {
        pay(API, 1);
        pay(scope, costing(API, 6, CostKind.ESTIMATE));
        scope.enter(endpoint(API));
        if (bodyStarts) {
            scope.bodyStarts();
        }
        scope.leave();
        scope.end(fails ? CallOutcome.FAILURE : CallOutcome.SUCCESS);
        assertThat(node.available(API, 0)).isEqualTo(available);
    }

    @ParameterizedTest
    @CsvSource({
        "10/h, unlimited, 0",
        "10/h, unlimited, 1",
        "'20/h, 10 per calendar day', unlimited, 0",
        "10/h, 100/h, 0"
    })
    void aDefaultCostBeyondTheBucketTakesTheWholeBurstOnce(String perKey, String global, long paidByPath) {
        Rules rules = Rules.of("llm", perKey, global);
        pay(rules, paidByPath);
        assertThat(pay(scope, costing(rules, 4096, CostKind.DEFAULT))).isNull();
        assertThat(pay(scope, costing(rules, 4096, CostKind.DEFAULT))).isNull();
        assertThat(node.available(rules, 0)).isZero();

        scope.permit().settle(3);
        assertThat(node.available(rules, 0)).isEqualTo(7);
    }
}
