package dev.ratelimit.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The answers that each caller has had since the last checkpoint, and what the caller's count may therefore be. Each
 * checkpoint starts from the counts that the nodes gave, so that one fault's error is not blamed on the next.
 */
final class Ledger {

    /** The times are {@link System#nanoTime}. */
    record Entry(int caller, long sentNanos, long answeredNanos, int status) {}

    /**
     * @param countedTwice what was counted beyond both the admitted and the unanswered calls
     * @param wrong describes each caller whose count is further off than the fault allows
     */
    record Comparison(long admitted, long unanswered, long lost, long countedTwice, List<String> wrong) {}

    private record Interval(long fromNanos, long untilNanos) {
        boolean overlaps(Entry entry) {
            return entry.answeredNanos() - fromNanos >= 0 && entry.sentNanos() - untilNanos <= 0;
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private final List<Interval> uncertain = new ArrayList<>();
    private List<Long> countsBefore;
    private long allowedInAll;

    Ledger(int callers) {
        countsBefore = new ArrayList<>(Collections.nCopies(callers, 0L));
    }

    synchronized void add(Entry entry) {
        entries.add(entry);
    }

    /** Call it while the caller has no call in flight. */
    synchronized void reset(int caller) {
        countsBefore.set(caller, 0L);
        entries.removeIf(entry -> entry.caller() == caller);
    }

    /** Lets a count be off by one for each call that was in flight at some time from then until now. */
    synchronized void allowErrorsSince(long fromNanos) {
        uncertain.add(new Interval(fromNanos, System.nanoTime()));
    }

    /** Lets all counts together be off by so many. */
    synchronized void allowErrorsInAll(long errors) {
        allowedInAll = errors;
    }

    synchronized void startFrom(List<Long> counts) {
        countsBefore = new ArrayList<>(counts);
        entries.clear();
        uncertain.clear();
        allowedInAll = 0;
    }

    synchronized Comparison compare(List<Long> counts) {
        long[] admitted = new long[countsBefore.size()];
        long[] unanswered = new long[countsBefore.size()];
        long[] allowed = new long[countsBefore.size()];
        for (Entry entry : entries) {
            if (entry.status() == 200) {
                admitted[entry.caller()]++;
            }
            if (entry.status() == CountsClient.NO_ANSWER) {
                unanswered[entry.caller()]++;
            } else if (uncertain.stream().anyMatch(interval -> interval.overlaps(entry))) {
                allowed[entry.caller()]++;
            }
        }
        long lost = 0;
        long countedTwice = 0;
        List<String> wrong = new ArrayList<>();
        for (int caller = 0; caller < counts.size(); caller++) {
            long expected = countsBefore.get(caller) + admitted[caller];
            long tooFew = Math.max(0, expected - counts.get(caller));
            long tooMany = Math.max(0, counts.get(caller) - expected - unanswered[caller]);
            lost += tooFew;
            countedTwice += tooMany;
            if (tooFew + tooMany > allowed[caller]) {
                wrong.add("caller %d has %d, not %d + %d admitted (%d unanswered, may be off by %d)"
                        .formatted(
                                caller,
                                counts.get(caller),
                                countsBefore.get(caller),
                                admitted[caller],
                                unanswered[caller],
                                allowed[caller]));
            }
        }
        return new Comparison(
                withStatus(200),
                withStatus(CountsClient.NO_ANSWER),
                lost,
                countedTwice,
                lost + countedTwice <= allowedInAll ? List.of() : wrong);
    }

    private long withStatus(int status) {
        return entries.stream().filter(entry -> entry.status() == status).count();
    }
}
