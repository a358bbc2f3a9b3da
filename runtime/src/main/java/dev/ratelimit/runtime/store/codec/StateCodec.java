package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.QuotaCount;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import java.util.List;

/** The parts of a bucket's state. {@link Codec} puts them together, in a stored state and inside a write. */
final class StateCodec {
    private StateCodec() {}

    /** The fields of the first release. */
    static Varints.Out putRates(Varints.Out out, BucketState state) {
        out.put(state.atNanos())
                .put(state.emptyAtNanos() - state.atNanos())
                .put(state.levels().size());
        state.levels().forEach(level -> out.put(level.whole()).put(level.part()).put(level.unit()));
        History history = state.history();
        out.put(history.era())
                .put(history.givenBack())
                .put(history.pausedUntilNanos())
                .put(history.stamps().size());
        history.stamps().forEach(out::put);
        return out;
    }

    static BucketState rates(Varints.In in) {
        long at = in.next();
        long emptyAt = at + in.next();
        List<Level> levels = in.list(() -> new Level(in.next(), in.next(), in.next()));
        long era = in.next();
        long givenBack = in.next();
        long pausedUntil = in.next();
        return new BucketState(at, emptyAt, levels, new History(era, givenBack, in.list(in::next), pausedUntil));
    }

    static boolean hasMoreThanRates(BucketState state) {
        return !state.calls().reports().isEmpty() || !state.quotas().counts().isEmpty();
    }

    static Varints.Out putRest(Varints.Out out, BucketState state) {
        out.put(state.refilledAtNanos() - state.atNanos())
                .put(state.calls().reports().size());
        state.calls().reports().forEach(report -> put(out, report));
        OpenCalls.Undecided undecided = state.calls().undecided();
        if (undecided == null) {
            out.put(0);
        } else {
            out.put(1).put(undecided.sinceNanos()).put(undecided.ceiling()).put(undecided.leaked());
        }
        out.put(state.quotas().counts().size());
        state.quotas()
                .counts()
                .forEach(count -> out.put(count.unit().usualDays())
                        .put(count.endsAtNanos())
                        .put(count.used()));
        return out;
    }

    static BucketState withRest(BucketState rates, Varints.In in) {
        long refilledAt = rates.atNanos() + in.next();
        OpenCalls calls = new OpenCalls(
                in.list(() -> report(in)),
                in.next() == 0 ? null : new OpenCalls.Undecided(in.next(), in.next(), in.next()));
        QuotaCounts quotas = new QuotaCounts(in.list(() -> new QuotaCount(unit(in), in.next(), in.next())));
        return new BucketState(rates.atNanos(), refilledAt, rates.levels(), rates.history(), quotas, calls);
    }

    static void put(Varints.Out out, OpenCalls.Report report) {
        put(out.put(report.node()).put(report.atNanos()), report.held());
    }

    static OpenCalls.Report report(Varints.In in) {
        return new OpenCalls.Report(in.next(), in.next(), held(in));
    }

    static void put(Varints.Out out, InProgress held) {
        out.put(held.slots()).put(held.undecided());
    }

    static InProgress held(Varints.In in) {
        return InProgress.of(in.next(), in.next());
    }

    static CalendarQuota.Unit unit(Varints.In in) {
        long days = in.next();
        for (CalendarQuota.Unit unit : CalendarQuota.Unit.values()) {
            if (unit.usualDays() == days) {
                return unit;
            }
        }
        throw new FormatException("Rate limit calendar unit " + days + " needs a newer release");
    }
}
