package dev.ratelimit.runtime.observe;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Fires each refusal as an asynchronous CDI event, if anything observes them. Only so many are on their way at once, or
 * a flood would fill the worker pool with them; the rest are dropped. Threads may race to look for observers,
 * with equal results.
 */
@Singleton
public class RefusalEvents implements DecisionListener {

    private static final int MAX_PENDING = 1000;

    private final Semaphore pending = new Semaphore(MAX_PENDING);
    private final Event<Refusal> event;
    private final BeanManager beans;
    private volatile @Nullable Boolean observed;

    RefusalEvents(BeanManager beans) {
        this.event = beans.getEvent().select(Refusal.class);
        this.beans = beans;
    }

    @Override
    public void refused(LimitResult.Refused refusal) {
        if (observed == null) {
            observed = !beans.resolveObserverMethods(refusal).isEmpty();
        }
        if (observed && pending.tryAcquire()) {
            try {
                event.fireAsync(refusal).whenComplete((fired, failure) -> pending.release());
            } catch (RejectedExecutionException poolIsFull) {
                pending.release();
            }
        }
    }
}
