package dev.ratelimit.runtime.store.cluster.jgroups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipTest {

    private final AtomicLong now = new AtomicLong();
    private Membership membership = new Membership(now::get, 1);

    @Test
    void aNodeThatComesBackIsMissingUntilTheCachesHaveMerged() {
        FakeTime clock = new FakeTime();
        Membership large = new Membership(clock, 1);
        large.view(List.of("a", "b", "c"));
        large.view(List.of("a", "b"));
        clock.advance(5 * FakeTime.SECOND);
        large.view(List.of("a", "b", "c"));

        assertThat(large.count(() -> false)).isEqualTo(new Topology.Nodes(2, 3, 1));
        assertThat(large.count(() -> true)).isEqualTo(new Topology.Nodes(3, 3, 0));
        assertThat(large.count(() -> false)).isEqualTo(new Topology.Nodes(3, 3, 0));
    }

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

    @Test
    void aNodeWaitsForMoreThanHalfOfTheExpectedOnesOnlyOnce() {
        membership = new Membership(now::get, 4);

        views("a", "ab");
        now.addAndGet(Duration.ofDays(1).toNanos());
        expect(2, 4, false);
        views("abc");
        expect(3, 3, true);
        membership.goodbye('b');
        membership.goodbye('c');
        views("a");
        expect(1, 1, true);
    }

    @Test
    void aNodeThatMayStillRunIsMissingForAMinute() {
        views("abcde");
        membership.goodbye('e');
        views("abcd", "ab");
        membership.ended('d');
        assertThat(membership.missing())
                .as("while it may turn out to have ended")
                .isZero();

        now.addAndGet(Duration.ofSeconds(2).toNanos());
        assertThat(membership.missing()).isOne();
        now.addAndGet(Duration.ofMinutes(1).toNanos());
        assertThat(membership.missing()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"abc", "abd"})
    void aNodeThatReturnsOrIsReplacedIsNotMissing(String view) {
        views("abc", "ab", view);
        now.addAndGet(Duration.ofSeconds(2).toNanos());

        assertThat(membership.missing()).isZero();
    }

    /** Each letter is a node. */
    private void views(String... views) {
        for (String view : views) {
            membership.view(view.chars().mapToObj(letter -> (char) letter).toList());
        }
    }

    private void expect(int nodes, int shares, boolean usable) {
        assertThat(membership.nodes()).as("nodes").isEqualTo(nodes);
        assertThat(membership.fallbackNodes()).as("shares").isEqualTo(shares);
        assertThat(membership.areEnough(nodes)).as("usable").isEqualTo(usable);
    }
}
