package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.QuotaCount;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import dev.ratelimit.runtime.bucket.QuotaMarks;
import java.util.ArrayList;
import java.util.List;

/** The last fields of a stored state: its {@link Extras}, and what a {@link QuotaCount} has besides its tokens. A state inside a write never has them. */
final class ExtrasCodec {
    private ExtrasCodec() {}

    static boolean isNeeded(BucketState state) {
        boolean needed = !state.extras().equals(Extras.NONE);
        for (QuotaCount count : state.quotas().counts()) {
            needed |= !count.equals(new QuotaCount(count.unit(), count.endsAtNanos(), count.used()));
        }
        return needed;
    }

    static Varints.Out put(Varints.Out out, BucketState state) {
        Extras extras = state.extras();
        out.put(extras.quotaGroup() + 1L)
                .put(extras.reset().epoch())
                .put(extras.reset().atNanos())
                .put(extras.reset().keptUntilNanos());
        if (extras.unlock().equals(Extras.LastUnlock.NONE)) {
            out.put(0);
        } else {
            out.put(1).put(extras.unlock().atNanos()).put(extras.unlock().keptUntilNanos());
        }
        out.put(extras.dropped().size());
        for (Extras.DroppedLevel old : extras.dropped()) {
            out.put(old.level().whole())
                    .put(old.level().part())
                    .put(old.level().unit())
                    .put(old.atNanos())
                    .put(old.keptUntilNanos());
        }
        out.put(extras.lastTakes().size());
        for (Extras.LastTake take : extras.lastTakes()) {
            out.put(Integer.toUnsignedLong(take.node())).put(take.stamp()).put(take.tokens());
        }
        out.put(extras.inDebt() ? 1 : 0).put(extras.pausedNanos()).put(extras.lockoutLabel());
        for (QuotaCount count : state.quotas().counts()) {
            put(out, count.epochs());
            out.put(count.period().start())
                    .put(count.period().end() - count.period().start());
            putRenewal(out, count.period().renewsFrom());
            for (List<QuotaMarks.Mark> marks :
                    List.of(count.marks().grants(), count.marks().thresholds())) {
                out.put(marks.size());
                marks.forEach(mark -> put(out, mark));
            }
        }
        return out;
    }

    static BucketState read(BucketState state, Varints.In in) {
        int group = (int) in.next() - 1;
        Extras.LastReset reset = new Extras.LastReset(in.next(), in.next(), in.next());
        Extras extras = new Extras(
                reset,
                in.next() == 0 ? Extras.LastUnlock.NONE : new Extras.LastUnlock(in.next(), in.next()),
                in.list(() ->
                        new Extras.DroppedLevel(new Level(in.next(), in.next(), in.next()), in.next(), in.next())),
                in.list(() -> new Extras.LastTake((int) in.next(), in.next(), in.next())),
                group,
                in.next() == 1,
                in.next(),
                in.text());
        List<QuotaCount> counts = new ArrayList<>();
        state.quotas().counts().forEach(count -> counts.add(count.with(epochs(in), period(in), marks(in))));
        return state.with(new QuotaCounts(List.copyOf(counts)), extras);
    }

    static void put(Varints.Out out, QuotaMarks.Mark mark) {
        out.put(mark.id()).put(mark.tokens()).put(mark.madeBy());
    }

    static QuotaMarks.Mark mark(Varints.In in) {
        return new QuotaMarks.Mark(in.next(), in.next(), in.next());
    }

    /** A list of one time, or of none. */
    static void putRenewal(Varints.Out out, long renewsFrom) {
        if (renewsFrom == CalendarQuota.NO_RENEWAL) {
            out.put(0);
        } else {
            out.put(1).put(renewsFrom);
        }
    }

    static long renewal(Varints.In in) {
        return in.next() == 0 ? CalendarQuota.NO_RENEWAL : in.next();
    }

    private static CalendarQuota.Period period(Varints.In in) {
        long start = in.next();
        return new CalendarQuota.Period(start, start + in.next(), renewal(in));
    }

    private static QuotaMarks marks(Varints.In in) {
        QuotaMarks marks = new QuotaMarks(in.list(() -> mark(in)), in.list(() -> mark(in)));
        return marks.equals(QuotaMarks.NONE) ? QuotaMarks.NONE : marks;
    }

    /** Epochs are large numbers that lie close together, so each is written as its distance from the one before. */
    private static void put(Varints.Out out, EpochCounts epochs) {
        out.put(epochs.entries().size());
        long before = 0;
        for (EpochCounts.Entry entry : epochs.entries()) {
            out.put(entry.first() - before).put(entry.last() - entry.first());
            out.put(entry.taken()).put(entry.returned());
            before = entry.last();
        }
    }

    private static EpochCounts epochs(Varints.In in) {
        List<EpochCounts.Entry> entries = new ArrayList<>();
        long last = 0;
        for (long left = in.next(); left > 0; left--) {
            long first = last + in.next();
            last = first + in.next();
            entries.add(new EpochCounts.Entry(first, last, in.next(), in.next()));
        }
        return new EpochCounts(List.copyOf(entries));
    }
}
