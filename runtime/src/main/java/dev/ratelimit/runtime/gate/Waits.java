package dev.ratelimit.runtime.gate;

import dev.ratelimit.RateLimitExceededException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/** The two ways to wait for the gate: as a {@link Uni}, which holds no thread, and by parking the calling thread. */
public final class Waits {

    private final Gate gate;
    private final Semaphore parkedWorkers;

    /** At most half of the workers ever wait in queues, so that the rest of the application keeps running. */
    public Waits(Gate gate, int workers) {
        this.gate = gate;
        this.parkedWorkers = new Semaphore(Math.max(1, workers / 2));
    }

    /** Enters the gate on each subscription, and emits as a {@link Resumer} made then would. */
    public Uni<Pass> lazily(List<Demand> demands, Visit visit, boolean endpoint) {
        return Uni.createFrom().emitter(emitter -> {
            CompletableFuture<Verdict> verdict = gate.enter(endpoint ? visit.unpaid(demands) : demands, visit);
            AtomicBoolean taken = new AtomicBoolean();
            BiConsumer<Verdict, Throwable> emit = (done, failure) -> {
                if (!taken.compareAndSet(false, true)) {
                    if (done instanceof Pass pass) {
                        pass.release();
                    }
                } else if (failure != null) {
                    emitter.fail(failure);
                } else {
                    try {
                        emitter.complete(passOrThrow(done, visit, endpoint));
                    } catch (RateLimitExceededException refused) {
                        emitter.fail(refused);
                    }
                }
            };
            if (verdict.isDone()) {
                verdict.whenComplete(emit);
            } else {
                emitter.onTermination(() -> {
                    if (taken.compareAndSet(false, true)) {
                        verdict.cancel(false);
                    }
                });
                visit.cancelOnDisconnect(verdict);
                verdict.whenCompleteAsync(emit, new Resumer());
            }
        });
    }

    /** A worker that finds too many others parked does not queue: it is refused unless it can start at once. */
    public Pass blocking(List<Demand> demands, Visit visit, boolean endpoint, boolean mayQueue) {
        boolean counted = mayQueue && Context.isOnWorkerThread();
        boolean mayPark = !counted || parkedWorkers.tryAcquire();
        try {
            List<Demand> asked = mayPark
                    ? demands
                    : demands.stream().map(demand -> demand.withMaxWait(0)).toList();
            CompletableFuture<Verdict> verdict = gate.enter(asked, visit);
            if (!verdict.isDone()) {
                visit.cancelOnDisconnect(verdict);
            }
            return passOrThrow(await(verdict), visit, endpoint);
        } finally {
            if (counted && mayPark) {
                parkedWorkers.release();
            }
        }
    }

    public static Pass passOrThrow(Verdict verdict, Visit visit, boolean endpoint) {
        visit.note(verdict, endpoint);
        if (verdict instanceof Denial denial) {
            throw new RateLimitExceededException(denial);
        }
        return (Pass) verdict;
    }

    private static Verdict await(CompletableFuture<Verdict> verdict) {
        try {
            return verdict.get();
        } catch (InterruptedException e) {
            verdict.cancel(false);
            Thread.currentThread().interrupt();
            return verdict.join();
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        }
    }
}
