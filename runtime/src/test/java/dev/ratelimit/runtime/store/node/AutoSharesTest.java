package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When shares switch themselves on and off, on three simulated nodes. */
class AutoSharesTest {
    private static final Rules RULES = Rules.of("test", "100/s burst 500", "unlimited");
    private static final Rules OTHER = Rules.of("other", "100/s burst 500", "unlimited");

    private final ShareSimulation cluster = ShareSimulation.auto(1).start(3);

    private void load(Rules rules, long nanos) {
        cluster.load(rules, cluster.time.nanos(), nanos);
        cluster.time.advance(nanos);
    }

    private boolean comesFromShare(Rules rules, long caller) {
        long before = cluster.admittedLocally();
        assertThat(cluster.call(cluster.anyNode(), rules.request(caller, 1))).isInstanceOf(LimitResult.Admitted.class);
        return cluster.admittedLocally() > before;
    }

    @Test
    void aQuietClusterUsesNoSharesAndSendsNoMessageForThem() {
        long messages = cluster.messages;
        for (int call = 0; call < 600; call++) {
            assertThat(comesFromShare(RULES, call % 10)).isFalse();
            cluster.time.advance(30 * MILLI);
        }

        assertThat(cluster.messages).isEqualTo(messages);
    }

    @Test
    void sharesBeginUnderLoadOutlastALullAndThenEnd() {
        load(RULES, 11 * SECOND);
        long writes = cluster.store.writes;
        load(RULES, 5 * SECOND);
        assertThat(cluster.store.writes).isEqualTo(writes);

        cluster.time.advance(20 * SECOND);
        assertThat(comesFromShare(RULES, 0)).isTrue();

        cluster.time.advance(30 * SECOND);
        long messages = cluster.messages;
        assertThat(comesFromShare(RULES, 0)).isFalse();
        assertThat(cluster.messages).isEqualTo(messages);
    }

    @Test
    void aQuietPolicyStaysInTheStoreBesideABusyOne() {
        load(OTHER, 15 * SECOND);

        assertThat(comesFromShare(OTHER, 0)).isTrue();
        assertThat(comesFromShare(RULES, 1)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPauseOrDebtFromAQuietTimeHoldsAfterAllNodesWereReplaced(boolean debt) {
        pauseOrOwe(debt);
        for (int i = 0; i < 3; i++) {
            cluster.join(true);
            cluster.time.advance(2 * SECOND);
            cluster.crash(cluster.nodes.get(i));
        }

        assertOnlyThatCallerIsRefusedUnderLoad();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPauseOrDebtHoldsAfterItWasLoadedFromAFolder(boolean debt) {
        BucketState saved =
                Codec.decodeState(Codec.encode(pauseOrOwe(debt), true)).restored(0, 0);
        List.copyOf(cluster.nodes).forEach(cluster::crash);
        cluster.start(3)
                .anyNode()
                .client
                .loaded(new SavedBucket(RULES.bucket(0, cluster.time).key(), saved, true));

        assertOnlyThatCallerIsRefusedUnderLoad();
    }

    private BucketState pauseOrOwe(boolean debt) {
        return cluster.apply(
                RULES, 0, debt ? new Op.Debit(1_000_000) : new Op.Pause(cluster.time.nanos() + 3600 * SECOND));
    }

    private void assertOnlyThatCallerIsRefusedUnderLoad() {
        load(RULES, 15 * SECOND);

        assertThat(comesFromShare(RULES, 1)).isTrue();
        for (int call = 0; call < 10; call++) {
            assertThat(cluster.call(cluster.anyNode(), RULES.request(0, 1))).isInstanceOf(LimitResult.Refused.class);
        }
    }

    @Test
    void aQuietPolicyStaysExactWhenANodeWithSharesOfAnotherIsLost() {
        load(OTHER, 15 * SECOND);
        cluster.crash(cluster.nodes.get(0));
        long recalls = cluster.recallMessages;

        assertThat(cluster.call(cluster.anyNode(), RULES.request(0, 500))).isInstanceOf(LimitResult.Admitted.class);
        assertThat(cluster.recallMessages).isEqualTo(recalls);
    }
}
