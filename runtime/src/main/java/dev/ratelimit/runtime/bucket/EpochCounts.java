package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A quota's count, divided by the epochs in which it was counted. With it, two copies of a bucket can be merged so that every call
 * counts once: entries of different epochs are added, and of two entries for one epoch the more complete is kept.
 *
 * <p>An <em>epoch</em> is one node's calls during a time in which the bucket cannot be lost: a single node's run, a cluster node's time
 * between two changes of the members, or one outage. Its number is the wall-clock time of its start. The node that sends a write names
 * the epoch, so a write that reaches only one copy, and is then repeated, is in the same entry of both.
 *
 * @param entries oldest first, and without overlap. Empty for a count that a server or an earlier release keeps
 */
public record EpochCounts(List<Entry> entries) {
    public static final EpochCounts NONE = new EpochCounts(List.of());

    /** The end of an entry whose epochs are unknown. It overlaps all others. */
    private static final long UNKNOWN = Long.MAX_VALUE;

    private static final int USUAL_ENTRIES = 4;
    private static final int MAX_ENTRIES = 32;

    /** By then, nodes that have stopped together are back, and have loaded their files. */
    private static final long COMBINE_AFTER_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** The tokens of the epochs from {@code first} to {@code last}. Both counts only grow, so the copy with more is the later one. */
    public record Entry(long first, long last, long taken, long returned) {
        private Entry plus(long tokens) {
            return new Entry(first, last, sum(taken, Math.max(0, tokens)), sum(returned, Math.max(0, -tokens)));
        }

        private Entry followedBy(Entry next) {
            return new Entry(first, next.last, sum(taken, next.taken), sum(returned, next.returned));
        }

        private boolean covers(long epoch) {
            return first <= epoch && epoch <= last;
        }
    }

    /** The random part tells nodes apart that start an epoch in the same instant. */
    public static long newEpoch(long wallNanos) {
        return wallNanos + ThreadLocalRandom.current().nextInt(1, 1 << 20);
    }

    /** For a count of which it is only known that it is from before that epoch. */
    static EpochCounts upTo(long epoch, long used) {
        return used == 0 ? NONE : new EpochCounts(List.of(new Entry(0, epoch, used, 0)));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    long used() {
        long used = 0;
        for (int i = 0; i < entries.size(); i++) {
            used = sum(used, entries.get(i).taken - entries.get(i).returned);
        }
        return used;
    }

    /** The latest epoch that is known. */
    long last() {
        return entries.stream()
                .mapToLong(entry -> entry.last == UNKNOWN ? 0 : entry.last)
                .max()
                .orElse(0);
    }

    /** Puts what a write has changed into the entry of its epoch. A write that names none counts in the newest entry, if there is one. */
    EpochCounts written(long epoch, long used) {
        List<Entry> all = new ArrayList<>(entries);
        if (epoch == 0) {
            return isEmpty() ? this : new EpochCounts(with(all, all.get(all.size() - 1).first, used - used()));
        }
        all.replaceAll(entry -> entry.last == UNKNOWN
                ? new Entry(entry.first, Math.max(entry.first, epoch), entry.taken, entry.returned)
                : entry);
        return new EpochCounts(with(all, epoch, used - used()));
    }

    boolean hasOutage(long epoch) {
        return entries.stream().anyMatch(entry -> entry.first == epoch && entry.last == epoch);
    }

    EpochCounts plusOutage(long epoch, long tokens) {
        return new EpochCounts(with(new ArrayList<>(entries), epoch, tokens));
    }

    EpochCounts orUnknown(long used) {
        return isEmpty() ? upTo(UNKNOWN, used) : this;
    }

    EpochCounts without(Predicate<Entry> outdated) {
        return new EpochCounts(entries.stream().filter(outdated.negate()).toList());
    }

    /** Goes through the stretches of epochs in which entries overlap, and keeps one copy's entries for each. */
    EpochCounts merge(EpochCounts other) {
        List<Entry> all = Stream.concat(entries.stream(), other.entries.stream())
                .sorted(Comparator.comparingLong(Entry::first))
                .toList();
        List<Entry> merged = new ArrayList<>();
        for (int i = 0; i < all.size(); ) {
            long first = all.get(i).first;
            long last = first;
            for (; i < all.size() && all.get(i).first <= last; i++) {
                last = Math.max(last, all.get(i).last);
            }
            merged.addAll(moreComplete(within(first, last), other.within(first, last)));
        }
        return new EpochCounts(combineOldest(merged));
    }

    private List<Entry> within(long first, long last) {
        return entries.stream()
                .filter(entry -> first <= entry.first && entry.last <= last)
                .toList();
    }

    private static List<Entry> moreComplete(List<Entry> ours, List<Entry> theirs) {
        return tokensMoved(theirs) > tokensMoved(ours) ? theirs : ours;
    }

    private static long tokensMoved(List<Entry> some) {
        return some.stream().mapToLong(entry -> entry.taken + entry.returned).reduce(0, EpochCounts::sum);
    }

    private static List<Entry> with(List<Entry> all, long epoch, long tokens) {
        if (tokens != 0) {
            int at = 0;
            while (at < all.size() && all.get(at).last < epoch) {
                at++;
            }
            if (at == all.size() || !all.get(at).covers(epoch)) {
                all.add(at, new Entry(epoch, epoch, 0, 0));
            }
            all.set(at, all.get(at).plus(tokens));
        }
        return combineOldest(all);
    }

    private static List<Entry> combineOldest(List<Entry> all) {
        while (all.size() > MAX_ENTRIES
                || (all.size() > USUAL_ENTRIES
                        && all.get(all.size() - 1).first - all.get(1).last > COMBINE_AFTER_NANOS)) {
            Entry oldest = all.remove(0);
            all.set(0, oldest.followedBy(all.get(0)));
        }
        return List.copyOf(all);
    }

    private static long sum(long a, long b) {
        return Math.min(Limit.FOREVER, a + b);
    }
}
