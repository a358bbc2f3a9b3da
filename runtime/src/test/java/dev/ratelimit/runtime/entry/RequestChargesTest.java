package dev.ratelimit.runtime.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestChargesTest {
    private static final Rules API = Rules.of("api", "10/h", "unlimited");
    private static final Rules LOGIN = Rules.of("login", "10/h", "unlimited", "count=failures");

    private final OneNode node = new OneNode();
    private final RequestCharges charges = new RequestCharges();

    private void pay(Rules rules, long cost) {
        charges.note(node.now(rules.request(0, cost)), true);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 0", "5, 3", "11, 11"})
    void anEndpointOwesWhatItsPathHasNotPaidUnlessItCanNeverFit(long cost, long owed) {
        pay(API, 2);
        assertThat(charges.unpaid(List.of(API.request(0, cost))).stream()
                        .mapToLong(LimitRequest::cost)
                        .sum())
                .isEqualTo(owed);
    }

    @Test
    void anotherPolicyAndACallToABeanPayNothingTowardsAnEndpoint() {
        pay(LOGIN, 1);
        charges.note(node.now(API.request(0, 1)), false);
        assertThat(charges.unpaid(API.call(0))).isEqualTo(API.call(0));
    }

    @Test
    void aPolicyThatWasPaidInTwoPartsIsSettledAsOne() {
        pay(API, 1);
        pay(API, 4);
        charges.paid().settle(2);
        assertThat(node.available(API, 0)).isEqualTo(8);
    }

    @ParameterizedTest
    @CsvSource({"false, 10", "true, 9"})
    void anAbandonedRequestGetsItsTokensBackUnlessItTriedAWrongPassword(boolean loginFailed, long available) {
        pay(LOGIN, 1);
        charges.abandon(loginFailed);
        assertThat(node.available(LOGIN, 0)).isEqualTo(available);
        assertThat(charges.paid()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"200, false, 10", "404, false, 10", "401, false, 9", "500, false, 9", "200, true, 9"})
    void onlyFailuresStayChargedWhereOnlyTheyCount(int status, boolean threw, long available) {
        pay(LOGIN, 1);
        pay(API, 1);
        if (threw) {
            charges.markFailed();
        }
        charges.ended(status);
        assertThat(node.available(LOGIN, 0)).isEqualTo(available);
        assertThat(node.available(API, 0)).isEqualTo(9);
    }

    @Test
    void callsInALoopLeaveOnePermitAndALaterSuccessClearsARefusal() {
        charges.note(node.now(API.request(0, 11)), false);
        assertThat(charges.refusal().reason()).isEqualTo(Refusal.Reason.NEVER_FITS);
        LimitResult.Admitted last = null;
        for (int i = 0; i < 5; i++) {
            last = (LimitResult.Admitted) node.now(API.request(0, 1));
            charges.note(last, false);
        }
        assertThat(charges.latestPermits()).isEqualTo(last.permits());
        assertThat(charges.refusal()).isNull();
    }
}
