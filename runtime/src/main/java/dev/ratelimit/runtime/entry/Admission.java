package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.Causes;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How an entry point asks the limiter. It can wait in three ways: with a future, with a {@link Uni}, and by parking its thread. Each
 * puts the tickets into the call's scope, or abandons that scope.
 */
public final class Admission {

    private static final CompletableFuture<@Nullable RuntimeException> ADMITTED =
            CompletableFuture.<@Nullable RuntimeException>completedFuture(null);

    private final Limiter limiter;
    private final Semaphore parkedWorkers;

    /** At most half of the workers ever wait in queues, so that the rest of the application keeps running. */
    public Admission(Limiter limiter, int workers) {
        this.limiter = limiter;
        this.parkedWorkers = new Semaphore(Math.max(1, workers / 2));
    }

    /**
     * Completes with null when the call may start, on any thread. Otherwise it completes with why not: a {@link
     * RateLimitExceededException}, an {@link InvalidCallException}, a {@link CancellationException} if the call was given up, or what the
     * application's code threw.
     */
    public CompletableFuture<@Nullable RuntimeException> start(CallScope scope, List<LimitRequest> requests) {
        List<LimitRequest> unpaid = scope.unpaid(requests);
        if (unpaid.isEmpty()) {
            return ADMITTED;
        }
        scope.asks(anyPolicy(unpaid, Policy::mayWait));
        CompletableFuture<LimitResult> answer = limiter.acquire(unpaid, scope.origin());
        if (answer.isDone() && !answer.isCompletedExceptionally()) {
            RuntimeException failure = finish(scope, answer.join(), null);
            return failure == null ? ADMITTED : completedFuture(failure);
        }
        if (!answer.isDone()) {
            scope.waitsFor(answer);
            // A guess that only waits for the store counts even if its client leaves, as it does on a single node.
            if (!anyPolicy(unpaid, Policy::countFailures) || anyPolicy(unpaid, Policy::hasQueueOrSlots)) {
                scope.entry().waits(answer);
            }
        }
        return answer.handle((result, failure) -> finish(scope, result, failure));
    }

    /** Asks on each subscription, and emits on the entry point's executor of that moment. Cancelling abandons the scope. */
    public Uni<Void> uni(CallScope scope, List<LimitRequest> requests) {
        return Uni.createFrom()
                .completionStage(() -> onCallersThread(scope, requests).copy())
                .onItem()
                .ifNotNull()
                .<Void>transformToUni(failure -> Uni.createFrom().failure(Causes.unwrap(failure)))
                .onCancellation()
                .invoke(scope::abandon);
    }

    /** As {@link #start}, for those who go on with the call when the answer comes. */
    public CompletableFuture<@Nullable RuntimeException> onCallersThread(CallScope scope, List<LimitRequest> requests) {
        CompletableFuture<@Nullable RuntimeException> answer = start(scope, requests);
        return answer.isDone()
                ? answer
                : answer.whenCompleteAsync((done, failure) -> {}, scope.entry().executor());
    }

    /**
     * Throws what {@link #start} completes with. A worker that finds too many others parked does not queue: it is refused unless it can
     * start at once.
     */
    public void await(CallScope scope, List<LimitRequest> requests) {
        boolean counted = mayWait(requests) && Context.isOnWorkerThread();
        boolean mayPark = !counted || parkedWorkers.tryAcquire();
        try {
            List<LimitRequest> asked = mayPark
                    ? requests
                    : requests.stream().map(LimitRequest::withoutQueue).toList();
            throwIfAny(start(scope, asked).get());
        } catch (InterruptedException e) {
            scope.abandon();
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        } finally {
            if (counted && mayPark) {
                parkedWorkers.release();
            }
        }
    }

    public static void throwIfAny(@Nullable RuntimeException failure) {
        if (failure != null) {
            throw failure;
        }
    }

    /** Whether {@link #await} could park this thread, and it is an event loop. */
    public static boolean wouldBlockEventLoop(CallScope scope, List<LimitRequest> requests) {
        return Context.isOnEventLoopThread() && anyPolicy(scope.unpaid(requests), Policy::isEnforced);
    }

    public static boolean mayWait(List<LimitRequest> requests) {
        return anyPolicy(requests, policy -> policy.isEnforced() && policy.mayWait());
    }

    private static @Nullable RuntimeException finish(
            CallScope scope, @Nullable LimitResult result, @Nullable Throwable failure) {
        if (result != null) {
            scope.entry().answered(result);
        }
        if (result instanceof LimitResult.Admitted admitted) {
            return scope.add(admitted.tickets()) ? null : new CancellationException();
        }
        scope.abandon();
        return result instanceof LimitResult.Refused refused
                ? new RateLimitExceededException(refused)
                : Causes.unchecked(Causes.unwrap(requireNonNull(failure)));
    }

    private static boolean anyPolicy(List<LimitRequest> requests, Predicate<Policy> test) {
        for (int i = 0; i < requests.size(); i++) {
            if (test.test(requests.get(i).policy())) {
                return true;
            }
        }
        return false;
    }
}
