package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** What must hold at every entry point. */
final class Checks {
    static final Duration PATIENCE = Duration.ofSeconds(10);

    interface Client {
        Answer call(int node, Who who) throws Exception;
    }

    /** A call that stays in progress until it is closed. */
    record Held(Answer first, AutoCloseable leave) {}

    interface Holder {
        Held call(int node, Who who) throws Exception;
    }

    private Checks() {}

    static ConditionFactory soon() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE);
    }

    /**
     * For a method with the policy {@code two}. Each caller passes once on each node, and one of those does not own its
     * bucket. The callers come one after another, so they would meet an empty bucket if they shared one.
     *
     * @param refusal the protocol's code
     * @return the refusals
     */
    static List<Answer> eachCallerGetsTwoCalls(Client client, String expected, String refusal) throws Exception {
        List<Answer> refusals = new ArrayList<>();
        for (Who who : List.of(Who.user(), Who.user(), Who.anonymous(), Who.anonymous())) {
            int first = refusals.size() / 2 % 2;
            assertThat(client.call(first, who).text()).isEqualTo(expected);
            // The slot of the first call may still be on its way back.
            assertThat(unlessRefused(() -> client.call(1 - first, who), refusal).text())
                    .isEqualTo(expected);
            for (int node : TwoNodes.BOTH) {
                refusals.add(client.call(node, who));
            }
        }
        assertThat(refusals).extracting(Answer::text).containsOnly(refusal);
        return refusals;
    }

    /** For a method with the policy {@code two}. Asking for the user sends the 401, whatever the limit then says. */
    static void aWrongPasswordIsAnsweredOnce(Client client, String refusal) throws Exception {
        Who address = Who.anonymous();
        assertThat(client.call(0, address.withPassword("wrong")).text()).isEqualTo("401");
        soon().until(
                        () -> client.call(0, address),
                        answer -> answer.text().equals(refusal) && answer.retryAfterSeconds() > 1);
        assertThat(client.call(0, address.withPassword("wrong")).text()).isEqualTo("401");
    }

    /** For a method with the policy {@code slot}. */
    static void aSlotIsHeldUntilTheClientLeaves(Holder client, String refusal) throws Exception {
        Who who = Who.user();
        for (int node : List.of(0, 1, 0)) {
            Held held = soon().until(
                            () -> client.call(node, who),
                            call -> !call.first().text().equals(refusal));
            assertThat(held.first().text()).contains(Here.EVENT_LOOP);
            assertThat(client.call(1 - node, who).first().text()).isEqualTo(refusal);
            held.leave().close();
        }
    }

    /** For a method with the policy {@code guess}. */
    static void onlyFailuresCount(Guess guess, String right, String wrong, String refusal) throws Exception {
        for (int i = 0; i < 4; i++) {
            assertThat(guess.with(AnyUser.PASSWORD).text()).isEqualTo(right);
        }
        assertThat(guess.with("wrong").text()).isEqualTo(wrong);
        assertThat(guess.with("wrong").text()).isEqualTo(wrong);
        assertThat(guess.with(AnyUser.PASSWORD).text()).isEqualTo(refusal);
    }

    interface Guess {
        Answer with(String password) throws Exception;
    }

    /** For a call that joins the queue of the policy {@code queue}, in which it would wait for an hour. */
    static void aWaiterLeavesWithItsClient(int node, Callable<AutoCloseable> join) throws Exception {
        Callable<String> waiting =
                () -> Http.get(node, Who.anonymous(), "/control/waiting").body();
        AutoCloseable client = join.call();
        soon().until(waiting, "1"::equals);
        client.close();
        soon().until(waiting, "0"::equals);
    }

    static Answer unlessRefused(Callable<Answer> call, String refusal) {
        return soon().until(call, answer -> !answer.text().equals(refusal));
    }
}
