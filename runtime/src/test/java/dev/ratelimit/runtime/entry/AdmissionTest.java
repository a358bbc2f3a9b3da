package dev.ratelimit.runtime.entry;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.CallerHints;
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

    private static final class Connection implements CallContext {
        final List<LimitResult> noted = new ArrayList<>();
        final List<CompletableFuture<?>> waiting = new ArrayList<>();

        @Override
        public void note(LimitResult result, boolean endpoint) {
            noted.add(result);
        }

        @Override
        public void cancelOnDisconnect(CompletableFuture<?> call) {
            waiting.add(call);
        }
    }

    private final OneNode node = new OneNode();
    private final Admission admission = new Admission(node.limiter, 2);
    private final Connection connection = new Connection();

    private CompletableFuture<LimitResult> start() {
        return admission.start(QUEUE.call(0), connection, false);
    }

    @Test
    void aCallIsAdmittedWaitsOrIsRefusedAndItsContextHearsOfIt() {
        List<CompletableFuture<LimitResult>> calls = List.of(start(), start(), start());
        assertThat(connection.waiting).containsExactly(calls.get(1));
        node.time.advance(Duration.ofHours(1).toNanos());

        assertThat(Admission.finish(calls.get(0), connection, false)).isNull();
        assertThat(Admission.finish(calls.get(1), connection, false)).isNull();
        assertThat(Admission.finish(calls.get(2), connection, false)).isInstanceOf(RateLimitExceededException.class);
        assertThat(connection.noted)
                .isEqualTo(calls.stream().map(CompletableFuture::join).toList());
    }

    @Test
    void aClientThatLeavesGivesUpItsPlace() {
        start();
        CompletableFuture<LimitResult> waiter = start();
        connection.waiting.forEach(call -> call.cancel(false));
        assertThat(Admission.finish(waiter, connection, false)).isInstanceOf(CancellationException.class);
        assertThat(node.limiter.waiting("test")).isZero();
    }

    @Test
    void aUniAsksOnEachSubscriptionAndAwaitingThrowsARefusal() {
        Rules two = Rules.of("2/h", "unlimited");
        Uni<LimitResult.Admitted> call = admission.uni(two.call(0), connection, false, admitted -> {});
        assertThat(node.available(two, 0)).isEqualTo(2);
        call.await().indefinitely();
        call.await().indefinitely();
        assertThatThrownBy(() -> call.await().indefinitely()).isInstanceOf(RateLimitExceededException.class);
        assertThatThrownBy(() -> admission.await(two.call(0), connection, false))
                .isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void whatTheApplicationThrowsAboutItsCallerFailsTheCall() {
        CallContext broken = new CallContext() {
            @Override
            public CompletableFuture<User> user() {
                return failedFuture(new UnsupportedOperationException());
            }
        };
        Policy policy = QUEUE.policy();
        List<LimitRequest> byUser = List.of(LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null)));
        assertThat(Admission.finish(admission.start(byUser, broken, false), broken, false))
                .isInstanceOf(UnsupportedOperationException.class);
    }
}
