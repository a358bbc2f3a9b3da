package dev.ratelimit.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangeSetTest {
    private static StoredChange change(String policy, String value, String by, long at, long until) {
        return new StoredChange(new StoredChange.Target(policy, "per-key", ""), "", value, "9/s", "9/s", by, at, until);
    }

    @Test
    void nodesAgreeInWhateverOrderAndHoweverOftenTheyHearOfChanges() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<StoredChange> changes = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                String value = List.of("", "1/s", "2/s").get(random.nextInt(3));
                changes.add(change(
                        "p" + random.nextInt(3),
                        value,
                        "operator" + random.nextInt(2),
                        random.nextInt(3),
                        4 + random.nextInt(3)));
            }
            ChangeSet atOnce = ChangeSet.EMPTY.with(changes, 5);

            changes.addAll(List.copyOf(changes));
            Collections.shuffle(changes, random);
            ChangeSet oneByOne = ChangeSet.EMPTY;
            for (StoredChange change : changes) {
                oneByOne = oneByOne.with(List.of(change), 5);
            }

            assertThat(oneByOne.bytes()).as("seed %d", seed).isEqualTo(atOnce.bytes());
            assertThat(oneByOne.digest()).isEqualTo(atOnce.digest());
        }
    }

    @Test
    void aNodeThatMissedAnUndoDoesNotBringTheChangeBack() {
        StoredChange made = change("api", "1/s", "olga", 1, StoredChange.NO_END);
        ChangeSet undone = ChangeSet.EMPTY.with(List.of(made, change("api", "", "olga", 2, 2)), 2);

        assertThat(undone.with(List.of(made), 3).inForce(3)).isEmpty();
    }

    @Test
    void theLatestEndedChangesAreKeptHoweverOldTheyAre() {
        List<StoredChange> changes = new ArrayList<>(List.of(change("lasting", "1/s", "olga", 0, StoredChange.NO_END)));
        IntStream.range(0, 3000).forEach(i -> changes.add(change("p" + i, "1/s", "olga", 0, i)));

        ChangeSet soon = ChangeSet.EMPTY.with(changes, 3000);
        ChangeSet later = soon.with(List.of(), TimeUnit.DAYS.toNanos(1000));

        assertThat(AdminCodec.changes(soon.bytes())).hasSize(ChangeSet.MAX_ENDED + 1);
        assertThat(AdminCodec.changes(later.bytes()))
                .hasSize(ChangeSet.MAX_ENDED + 1)
                .contains(changes.get(0), changes.get(3000));
    }
}
