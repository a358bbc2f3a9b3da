package dev.ratelimit.runtime.bucket;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place for a {@link BucketState}. The usual state, that of one rate, is kept as plain numbers. That halves its size, and a call
 * leaves the garbage collector nothing to move. It is not safe for threads.
 */
public class PackedState {
    private @Nullable BucketState unusual;
    private long atNanos;
    private long refilledAtNanos;
    private long era;
    private long whole;
    private long part;

    /** 0 unless the numbers hold the state. */
    private long unit;

    /** Null if there is none. */
    @Nullable
    public final BucketState state() {
        return unit == 0
                ? unusual
                : new BucketState(
                        atNanos, refilledAtNanos, List.of(new Level(whole, part, unit)), History.startingAt(era));
    }

    public final void set(@Nullable BucketState state) {
        if (state == null || !isUsual(state)) {
            unit = 0;
            unusual = state;
            return;
        }
        Level level = state.levels().get(0);
        unusual = null;
        atNanos = state.atNanos();
        refilledAtNanos = state.refilledAtNanos();
        era = state.history().era();
        whole = level.whole();
        part = level.part();
        unit = level.unit();
    }

    private static boolean isUsual(BucketState state) {
        History history = state.history();
        return state.levels().size() == 1
                && history.givenBack() == 0
                && history.stamps().isEmpty()
                && history.pausedUntilNanos() == 0
                && state.quotas().counts().isEmpty()
                && state.calls().equals(OpenCalls.NONE)
                && state.extras().equals(Extras.NONE);
    }
}
