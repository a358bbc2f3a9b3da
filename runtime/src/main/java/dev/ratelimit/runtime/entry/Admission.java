package dev.ratelimit.runtime.entry;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.policy.Policy;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How an entry point asks the limiter. It can wait in three ways: with a future, with a {@link Uni}, and by parking its
 * thread. Each tells the {@link CallContext} the result, and gives up the call if the client leaves.
 *
 * <p>{@code endpoint} says that the call is the request itself, which pays each policy only once.
 */
public final class Admission {
    private final Limiter limiter;
    private final Semaphore parkedWorkers;

    /** At most half of the workers ever wait in queues, so that the rest of the application keeps running. */
    public Admission(Limiter limiter, int workers) {
        this.limiter = limiter;
        this.parkedWorkers = new Semaphore(Math.max(1, workers / 2));
    }

    /** For an entry point that suspends its request. When the future is done, it calls {@link #finish}. */
    public CompletableFuture<LimitResult> start(List<LimitRequest> requests, CallContext context, boolean endpoint) {
        RequestCharges charges = endpoint ? context.charges() : null;
        CompletableFuture<LimitResult> result =
                limiter.acquire(charges == null ? requests : charges.unpaid(requests), context);
        if (!result.isDone()) {
            context.cancelOnDisconnect(result);
        }
        if (charges != null && anyPolicy(requests, Policy::mayWait)) {
            context.watchEnd();
            result.thenAccept(charges::endWithRequest);
        }
        return result;
    }

    /**
     * Returns null if the call may start. Otherwise it returns why not: a {@link RateLimitExceededException}, a {@link
     * CancellationException} if the client has left, or what the application's code threw.
     */
    public static @Nullable Throwable finish(
            CompletableFuture<LimitResult> done, CallContext context, boolean endpoint) {
        LimitResult result;
        try {
            result = done.join();
        } catch (CancellationException clientLeft) {
            return clientLeft;
        } catch (CompletionException failed) {
            abandonIfInvalid(failed.getCause(), context, endpoint);
            return failed.getCause();
        }
        context.note(result, endpoint);
        return result instanceof LimitResult.Refused refused ? new RateLimitExceededException(refused) : null;
    }

    /**
     * Asks on each subscription, and emits on the {@link CallContext#executor} of that moment.
     *
     * @param beforeEmitting gets the admission even if a subscriber who cancels at that moment does not
     */
    public Uni<LimitResult.Admitted> uni(
            List<LimitRequest> requests,
            CallContext context,
            boolean endpoint,
            Consumer<LimitResult.Admitted> beforeEmitting) {
        return Uni.createFrom().emitter(emitter -> {
            CompletableFuture<LimitResult> result = start(requests, context, endpoint);
            // The result and the subscriber's cancellation race for this.
            AtomicBoolean over = new AtomicBoolean();
            BiConsumer<LimitResult, Throwable> emit = (done, ignored) -> {
                if (over.compareAndSet(false, true)) {
                    Throwable failure = finish(result, context, endpoint);
                    if (failure == null) {
                        beforeEmitting.accept((LimitResult.Admitted) done);
                        emitter.complete((LimitResult.Admitted) done);
                    } else {
                        emitter.fail(failure);
                    }
                } else if (done instanceof LimitResult.Admitted unwanted) {
                    unwanted.release();
                }
            };
            if (result.isDone()) {
                result.whenComplete(emit);
            } else {
                emitter.onTermination(() -> {
                    if (over.compareAndSet(false, true)) {
                        result.cancel(false);
                    }
                });
                result.whenCompleteAsync(emit, context.executor());
            }
        });
    }

    /**
     * A worker that finds too many others parked does not queue: it is refused unless it can start at once.
     *
     * @throws RateLimitExceededException if the call is refused
     */
    public LimitResult.Admitted await(List<LimitRequest> requests, CallContext context, boolean endpoint) {
        boolean counted = mayWait(requests) && Context.isOnWorkerThread();
        boolean mayPark = !counted || parkedWorkers.tryAcquire();
        try {
            List<LimitRequest> asked = mayPark
                    ? requests
                    : requests.stream().map(request -> request.withMaxWait(0)).toList();
            CompletableFuture<LimitResult> started = start(asked, context, endpoint);
            LimitResult result;
            try {
                result = get(started);
            } catch (InvalidCallException invalid) {
                abandonIfInvalid(invalid, context, endpoint);
                throw invalid;
            }
            context.note(result, endpoint);
            if (result instanceof LimitResult.Refused refused) {
                throw new RateLimitExceededException(refused);
            }
            return (LimitResult.Admitted) result;
        } finally {
            if (counted && mayPark) {
                parkedWorkers.release();
            }
        }
    }

    /** Whether {@link #await} could park this thread, and it is an event loop. */
    public static boolean wouldBlockEventLoop(List<LimitRequest> requests) {
        return Context.isOnEventLoopThread()
                && requests.stream().anyMatch(request -> request.policy().isEnforced());
    }

    public static boolean mayWait(List<LimitRequest> requests) {
        return anyPolicy(requests, policy -> policy.isEnforced() && policy.mayWait());
    }

    private static boolean anyPolicy(List<LimitRequest> requests, Predicate<Policy> test) {
        for (int i = 0; i < requests.size(); i++) {
            if (test.test(requests.get(i).policy())) {
                return true;
            }
        }
        return false;
    }

    /** What earlier checks of the request have paid goes back, as after a refusal. */
    private static void abandonIfInvalid(@Nullable Throwable failure, CallContext context, boolean endpoint) {
        if (endpoint && failure instanceof InvalidCallException) {
            context.abandon();
        }
    }

    private static LimitResult get(CompletableFuture<LimitResult> result) {
        try {
            return result.get();
        } catch (InterruptedException e) {
            result.cancel(false);
            Thread.currentThread().interrupt();
            return result.join();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof InvalidCallException invalid
                    ? invalid
                    : new CompletionException(e.getCause());
        }
    }
}
