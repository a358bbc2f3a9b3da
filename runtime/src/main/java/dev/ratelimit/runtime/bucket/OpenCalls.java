package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What each node's calls in progress hold of a bucket. Every write of a node states the node's whole count, instead of
 * a change to it. So a write that is repeated counts once, and the next write puts right one that was lost.
 *
 * @param undecided kept only while tokens are undecided
 */
public record OpenCalls(List<Report> reports, @Nullable Undecided undecided) {
    public static final OpenCalls NONE = new OpenCalls(List.of(), null);

    /**
     * What is known of the undecided tokens since the first of them was taken.
     *
     * @param ceiling no level is truly higher than this: the highest at {@code sinceNanos}, plus the tokens taken since and not given back. A give-back has to assume
     *     that its token has begun to leak, so calls that overlap would each leave a little behind. This removes it
     * @param leaked those that are known to have leaked, and so cannot come back
     */
    public record Undecided(long sinceNanos, long ceiling, long leaked) {
        Undecided plus(long tokens) {
            return new Undecided(sinceNanos, Math.max(0, Math.min(Limit.FOREVER, ceiling + tokens)), leaked);
        }

        Undecided at(long total, long level) {
            return new Undecided(sinceNanos, ceiling, Math.min(total, Math.max(leaked, total - level)));
        }
    }

    /** A node that has not reported for this long is taken to be dead, and its calls to be over. */
    public static final long LIFETIME_NANOS = TimeUnit.SECONDS.toNanos(13);

    public record Report(long node, long atNanos, InProgress held) {
        /** For a bucket that no other node uses. */
        public static Report alone(long atNanos, InProgress held) {
            return new Report(0, atNanos, held);
        }

        Report plus(InProgress more) {
            return new Report(node, atNanos, held.plus(more));
        }
    }

    InProgress total() {
        InProgress total = InProgress.NONE;
        for (int i = 0; i < reports.size(); i++) {
            total = total.plus(reports.get(i).held);
        }
        return total;
    }

    /** With this report in place of its node's, unless that one is later. */
    OpenCalls with(Report report) {
        List<Report> all = new ArrayList<>(reports.size() + 1);
        for (Report known : reports) {
            if (known.node != report.node) {
                all.add(known);
            } else if (known.atNanos > report.atNanos) {
                return this;
            }
        }
        if (!report.held.isNone()) {
            all.add(report);
        }
        return all.isEmpty() ? NONE : new OpenCalls(List.copyOf(all), undecided);
    }

    OpenCalls with(@Nullable Undecided latest) {
        Undecided kept = latest == null || total().undecided() == 0 ? null : latest;
        return Objects.equals(kept, undecided) ? this : new OpenCalls(reports, kept);
    }

    OpenCalls withAll(OpenCalls other) {
        OpenCalls all = new OpenCalls(reports, null);
        for (Report report : other.reports) {
            all = all.with(report);
        }
        return all;
    }

    OpenCalls withoutLapsed(long nowNanos) {
        return reports.isEmpty()
                ? this
                : new OpenCalls(
                        reports.stream()
                                .filter(report -> nowNanos - report.atNanos <= LIFETIME_NANOS)
                                .toList(),
                        undecided);
    }

    /** When the last report lapses; {@code nanos} if that is later. */
    long keptUntil(long nanos) {
        long until = nanos;
        for (int i = 0; i < reports.size(); i++) {
            until = Math.max(until, reports.get(i).atNanos + LIFETIME_NANOS);
        }
        return until;
    }
}
