package dev.ratelimit.runtime.entry;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.Policy;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A whole entry point takes no more than {@link Connection} and these calls. */
class AdmissionTest {

    private static final Rules QUEUE = Rules.of("1/h queue 1", "unlimited");

    private static final class Connection implements EntryPoint {
        final List<LimitResult> answers = new ArrayList<>();
        final WaitingCalls waiting = new WaitingCalls();
        int waits;

        @Override
        public void answered(LimitResult result) {
            answers.add(result);
        }

        @Override
        public void waits(CompletableFuture<?> answer) {
            waits++;
            waiting.add(answer);
        }
    }

    private final OneNode node = new OneNode();
    private final Admission admission = new Admission(node.limiter, 2);
    private final Connection connection = new Connection();

    private CallScope scope() {
        return CallScope.open(Origin.NOWHERE, connection);
    }

    private CompletableFuture<RuntimeException> start() {
        return admission.start(scope(), QUEUE.call(0));
    }

    @Test
    void aCallIsAdmittedWaitsOrIsRefusedAndItsEntryPointHearsOfIt() {
        List<CompletableFuture<RuntimeException>> calls = List.of(start(), start(), start());
        assertThat(calls).map(CompletableFuture::isDone).containsExactly(true, false, true);
        assertThat(connection.waits).isOne();
        node.time.advance(Duration.ofHours(1).toNanos());

        assertThat(calls.get(0).join()).isNull();
        assertThat(calls.get(1).join()).isNull();
        assertThat(calls.get(2).join()).isInstanceOf(RateLimitExceededException.class);
        assertThat(connection.answers)
                .map(LimitResult.Admitted.class::isInstance)
                .containsExactly(true, false, true);
    }

    @Test
    void aClientThatLeavesGivesUpItsPlace() {
        start();
        CompletableFuture<RuntimeException> waiter = start();
        connection.waiting.clientLeft();

        assertThat(waiter.join()).isInstanceOf(CancellationException.class);
        assertThat(node.limiter.waiting("test")).isZero();
    }

    @Test
    void aUniAsksWhenSubscribedToAndAwaitingThrowsARefusal() {
        Rules two = Rules.of("2/h", "unlimited");
        Uni<Void> first = admission.uni(scope(), two.call(0));
        assertThat(node.available(two, 0)).isEqualTo(2);

        first.await().indefinitely();
        admission.uni(scope(), two.call(0)).await().indefinitely();
        assertThatThrownBy(() -> admission.uni(scope(), two.call(0)).await().indefinitely())
                .isInstanceOf(RateLimitExceededException.class);
        assertThatThrownBy(() -> admission.await(scope(), two.call(0))).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void whatTheApplicationThrowsAboutItsCallerFailsTheCall() {
        Origin broken = new Origin() {
            @Override
            public CompletableFuture<User> user() {
                return failedFuture(new UnsupportedOperationException());
            }
        };
        Policy policy = QUEUE.policy();
        List<LimitRequest> byUser = List.of(LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null)));

        assertThat(admission.start(CallScope.open(broken, connection), byUser).join())
                .isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aGuessThatOnlyWaitsForItsCallerOrTheStoreIsNotGivenUp() {
        CompletableFuture<User> user = new CompletableFuture<>();
        Origin slow = new Origin() {
            @Override
            public CompletableFuture<User> user() {
                return user;
            }
        };
        Policy policy = Rules.of("login", "5/h", "unlimited", "count=failures").policy();
        CompletableFuture<RuntimeException> guess = admission.start(
                CallScope.open(slow, connection),
                List.of(LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null))));

        connection.waiting.clientLeft();
        user.complete(User.ANONYMOUS);

        assertThat(guess).isCompletedWithValue(null);
    }
}
