package dev.ratelimit.runtime.limiter;

import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.List;
import java.util.function.BiConsumer;

/** Several listeners as one. One that throws affects neither the call nor the others. */
final class Listeners implements DecisionListener {
    private static final OccasionalWarning FAILURES = new OccasionalWarning("dev.ratelimit");

    private final DecisionListener[] listeners;

    Listeners(List<DecisionListener> listeners) {
        this.listeners = listeners.toArray(DecisionListener[]::new);
    }

    @Override
    public DecisionListener forThisCall() {
        DecisionListener[] own = listeners;
        for (int i = 0; i < listeners.length; i++) {
            try {
                DecisionListener listener = listeners[i].forThisCall();
                if (listener != listeners[i]) {
                    own = own.clone();
                    own[i] = listener;
                }
            } catch (RuntimeException | Error e) {
                warn(listeners[i], e);
            }
        }
        return own == listeners ? this : new Listeners(List.of(own));
    }

    @Override
    public void admitted(Ticket ticket) {
        tell(DecisionListener::admitted, ticket);
    }

    @Override
    public void refused(LimitResult.Refused refused) {
        tell(DecisionListener::refused, refused);
    }

    @Override
    public void reached(QuotaThreshold threshold) {
        tell(DecisionListener::reached, threshold);
    }

    @Override
    public void lockedOut(StartedLockout lockout) {
        tell(DecisionListener::lockedOut, lockout);
    }

    @Override
    public void keyIsMissing(Ticket ticket) {
        tell(DecisionListener::keyIsMissing, ticket);
    }

    private <T> void tell(BiConsumer<DecisionListener, T> method, T event) {
        for (DecisionListener listener : listeners) {
            try {
                method.accept(listener, event);
            } catch (RuntimeException | Error e) {
                warn(listener, e);
            }
        }
    }

    private static void warn(DecisionListener listener, Throwable failure) {
        FAILURES.warn("Rate limit listener " + listener.getClass().getName() + " failed", failure);
    }
}
