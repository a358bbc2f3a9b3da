package dev.ratelimit.runtime.devui;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts a simulated run's calls by actor and time. */
public final class Scoreboard {
    private static final int SLOTS = 40;

    /** The buckets count as settled in the last quarter of a run. */
    private static final int SETTLED_FROM = SLOTS * 3 / 4;

    /** The calls that arrived in one stretch of time, by what became of them. */
    public record Slot(int admitted, int waited, int refused) {
        private Slot plus(Slot other) {
            return new Slot(admitted + other.admitted, waited + other.waited, refused + other.refused);
        }
    }

    private static final Slot NONE = new Slot(0, 0, 0);

    private final Map<Actor, List<Slot>> slots = new EnumMap<>(Actor.class);
    private final double seconds;
    private @Nullable Double firstRefusal;
    private double longestWait;
    private int settledStarts;

    Scoreboard(double seconds) {
        this.seconds = seconds;
        Stream.of(Actor.values()).forEach(actor -> slots.put(actor, new ArrayList<>(Collections.nCopies(SLOTS, NONE))));
    }

    /** Decisions are noted in the order of their times. */
    void note(Actor actor, double arrived, double decided, boolean admitted) {
        Slot call = !admitted ? new Slot(0, 0, 1) : decided > arrived ? new Slot(0, 1, 0) : new Slot(1, 0, 0);
        List<Slot> own = requireNonNull(slots.get(actor));
        int slot = Math.min(SLOTS - 1, slotOf(arrived));
        own.set(slot, own.get(slot).plus(call));
        if (admitted) {
            longestWait = Math.max(longestWait, decided - arrived);
            settledStarts += slotOf(decided) >= SETTLED_FROM && decided < seconds ? 1 : 0;
        } else if (firstRefusal == null) {
            firstRefusal = decided;
        }
    }

    Map<Actor, List<Slot>> slots() {
        return slots;
    }

    Figures figures() {
        return new Figures(
                firstRefusal,
                Figures.byActor(this::refusedShare),
                settledStarts / (seconds * (SLOTS - SETTLED_FROM) / SLOTS),
                longestWait);
    }

    private double refusedShare(Actor actor) {
        Slot sum = requireNonNull(slots.get(actor)).stream().skip(SETTLED_FROM).reduce(NONE, Slot::plus);
        return sum.refused == 0 ? 0 : (double) sum.refused / (sum.admitted + sum.waited + sum.refused);
    }

    private int slotOf(double at) {
        return (int) (at / seconds * SLOTS);
    }
}
