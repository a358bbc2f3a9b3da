package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import java.util.ArrayList;
import java.util.List;

/** The last fields of a stored state: its {@link Extras} and its {@link EpochCounts}. A state inside a write never has them. */
final class ExtrasCodec {
    private ExtrasCodec() {}

    static boolean isNeeded(BucketState state) {
        boolean needed = !state.extras().equals(Extras.NONE);
        for (QuotaCounts.Count count : state.quotas().counts()) {
            needed |= !count.epochs().entries().isEmpty();
        }
        return needed;
    }

    static Varints.Out put(Varints.Out out, BucketState state) {
        Extras extras = state.extras();
        out.put(extras.quotaGroup() + 1L)
                .put(extras.reset().epoch())
                .put(extras.reset().atNanos())
                .put(extras.reset().keptUntilNanos());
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
        out.put(extras.inDebt() ? 1 : 0);
        state.quotas().counts().forEach(count -> put(out, count.epochs()));
        return out;
    }

    static BucketState read(BucketState state, Varints.In in) {
        int group = (int) in.next() - 1;
        Extras.LastReset reset = new Extras.LastReset(in.next(), in.next(), in.next());
        Extras extras = new Extras(
                reset,
                in.list(() ->
                        new Extras.DroppedLevel(new Level(in.next(), in.next(), in.next()), in.next(), in.next())),
                in.list(() -> new Extras.LastTake((int) in.next(), in.next(), in.next())),
                group,
                in.next() == 1);
        List<QuotaCounts.Count> counts = new ArrayList<>();
        state.quotas().counts().forEach(count -> counts.add(count.with(epochs(in))));
        return state.with(new QuotaCounts(List.copyOf(counts)), extras);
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
