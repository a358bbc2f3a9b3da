package dev.ratelimit.runtime.store.cluster.jgroups;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MembershipTest {

    private final AtomicLong now = new AtomicLong();
    private final Membership membership = new Membership(now::get);

    @Test
    void oneOfTwoCarriesOn() {
        views("ab", "a");

        expect(1, 2, true);
    }

    @Test
    void twoOfThreeCarryOn() {
        views("abc", "ab");

        expect(2, 3, true);
    }

    @Test
    void oneOfThreeStopsUntilTheOthersReturn() {
        views("abc", "ab", "a");
        expect(1, 3, false);

        views("abc");
        expect(3, 3, true);
    }

    @Test
    void missingNodesAreForgottenAfterFiveMinutes() {
        views("abc", "a");

        now.addAndGet(Duration.ofMinutes(5).toNanos() - 1);
        expect(1, 3, false);
        now.addAndGet(2);
        expect(1, 1, true);
    }

    @Test
    void cleanLeavesShrinkTheMembershipAtOnce() {
        views("abc");
        membership.goodbye('c');
        expect(3, 3, true);

        membership.goodbye('b');
        views("ab", "a");
        expect(1, 1, true);
    }

    @Test
    void aGoodbyeExcusesOnlyItsSender() {
        views("abcd");
        membership.goodbye('d');
        membership.goodbye('d');
        membership.goodbye('x');
        views("a");

        expect(1, 3, false);
    }

    @Test
    void aRestartedNodeTakesThePlaceOfTheCrashedOne() {
        views("abc", "ab", "abd", "ad", "ade");

        expect(3, 3, true);
    }

    /** Each letter is a node. */
    private void views(String... views) {
        for (String view : views) {
            membership.view(view.chars().mapToObj(letter -> (char) letter).toList());
        }
    }

    private void expect(int nodes, int shares, boolean usable) {
        assertThat(membership.nodes()).as("nodes").isEqualTo(nodes);
        assertThat(membership.stable()).as("shares").isEqualTo(shares);
        assertThat(membership.seesHalf()).as("usable").isEqualTo(usable);
    }
}
