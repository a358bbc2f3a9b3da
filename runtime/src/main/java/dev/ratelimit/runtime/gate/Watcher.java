package dev.ratelimit.runtime.gate;

import java.util.List;

/** Is told of each decision, shadow ones too, on whichever thread made it. It must be quick. */
public interface Watcher {
    Watcher NONE = new Watcher() {};

    static Watcher all(List<Watcher> watchers) {
        return watchers.stream().reduce(Both::new).orElse(NONE);
    }

    /** The watcher for the call that is entering on this thread, which may be decided on another. */
    default Watcher forThisCall() {
        return this;
    }

    /** Once for each policy of the call. A shadow policy's wait is the one that it would have imposed. */
    default void admitted(Guard guard, long waitedNanos) {}

    /** Only for the policy that refused. */
    default void refused(Denial denial) {}

    record Both(Watcher first, Watcher second) implements Watcher {
        @Override
        public Watcher forThisCall() {
            Watcher one = first.forThisCall();
            Watcher other = second.forThisCall();
            return one == first && other == second ? this : new Both(one, other);
        }

        @Override
        public void admitted(Guard guard, long waitedNanos) {
            first.admitted(guard, waitedNanos);
            second.admitted(guard, waitedNanos);
        }

        @Override
        public void refused(Denial denial) {
            first.refused(denial);
            second.refused(denial);
        }
    }
}
