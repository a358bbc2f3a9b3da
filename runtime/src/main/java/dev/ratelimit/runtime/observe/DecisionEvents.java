package dev.ratelimit.runtime.observe;

import dev.ratelimit.Lockout;
import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.engine.AsyncEvents;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.StartedLockout;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Fires each refusal, lockout and threshold as an asynchronous CDI event, if anything observes them. */
@Singleton
public class DecisionEvents implements DecisionListener {
    private final Events<Refusal> refusals;
    private final Events<Lockout> lockouts;
    private final Event<QuotaThreshold> thresholds;

    DecisionEvents(BeanManager beans) {
        this.refusals = new Events<>(beans, Refusal.class);
        this.lockouts = new Events<>(beans, Lockout.class);
        this.thresholds = beans.getEvent().select(QuotaThreshold.class);
    }

    @Override
    public void refused(LimitResult.Refused refusal) {
        refusals.fire(refusal);
    }

    /** There is one for each caller and period, so none is dropped. */
    @Override
    public void reached(QuotaThreshold threshold) {
        try {
            AsyncEvents.fire(thresholds, threshold);
        } catch (RejectedExecutionException poolIsFull) {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> reached(threshold));
        }
    }

    @Override
    public void lockedOut(StartedLockout lockout) {
        lockouts.fire(lockout);
    }

    /**
     * Only so many events of a type are on their way at once, or a flood would fill the worker pool with them; the rest are
     * dropped. Threads may race to look for observers, with equal results.
     */
    private static final class Events<T> {
        private static final int MAX_PENDING = 1000;

        private final Semaphore pending = new Semaphore(MAX_PENDING);
        private final Event<T> event;
        private final BeanManager beans;
        private volatile @Nullable Boolean observed;

        Events(BeanManager beans, Class<T> type) {
            this.event = beans.getEvent().select(type);
            this.beans = beans;
        }

        void fire(T payload) {
            if (observed == null) {
                observed = !beans.resolveObserverMethods(payload).isEmpty();
            }
            if (observed && pending.tryAcquire()) {
                try {
                    AsyncEvents.fire(event, payload).whenComplete((fired, failure) -> pending.release());
                } catch (RejectedExecutionException poolIsFull) {
                    pending.release();
                }
            }
        }
    }
}
