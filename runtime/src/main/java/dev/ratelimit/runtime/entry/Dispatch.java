package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that a framework makes to a method of the application: a gRPC call, a reactive route or a WebSocket callback. The interceptor
 * charges it, since only that has the arguments.
 *
 * <p>A method that returns a plain value cannot wait on an event loop. So when its answer is not there at once, the interceptor leaves
 * without running the method, and {@link #run} runs the framework's code a second time when the answer has come. The interceptor then
 * picks it up. Both attempts run on one event loop, so {@link #awaited} needs no lock.
 */
public abstract class Dispatch implements EntryMethod {

    /** Shared, since it is thrown for most calls in a cluster. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static final CancellationException SUSPENDED =
            new CancellationException("The call waits for its rate limit, and will be made again");

    static {
        SUSPENDED.setStackTrace(new StackTraceElement[0]);
    }

    /** The answer that the first attempt has left for the second. */
    private @Nullable CompletableFuture<@Nullable RuntimeException> awaited;

    /** The thread that is inside {@link #run}. */
    private volatile @Nullable Thread dispatching;

    private volatile @Nullable CallScope scope;

    /** Makes this the method that the scope expects. Call it once, before the call runs. */
    protected final void open(CallScope opened) {
        opened.expect(this);
        scope = opened;
    }

    protected final boolean isOpen() {
        return scope != null;
    }

    public final CallScope scope() {
        return requireNonNull(scope);
    }

    /** Runs the framework's code that calls the method. The future is done on return, unless a plain method has to wait. */
    public final <T> CompletableFuture<T> run(Callable<T> framework) {
        boolean first = awaited == null;
        CompletableFuture<T> attempt = attempt(framework);
        CompletableFuture<@Nullable RuntimeException> answer = awaited;
        if (!first || answer == null) {
            return attempt;
        }
        return answer.thenComposeAsync(
                refusal -> resume(framework), scope().entry().executor());
    }

    /** Whether this thread is an event loop, and the method can be called again later. */
    public final boolean canSuspend() {
        return Thread.currentThread().equals(dispatching) && Context.isOnEventLoopThread();
    }

    /**
     * Charges a plain method without blocking. If it returns false, the interceptor must leave through {@link #suspend}.
     *
     * @throws RuntimeException as {@link Admission#await} does
     */
    public final boolean admit(Supplier<CompletableFuture<@Nullable RuntimeException>> start) {
        CompletableFuture<@Nullable RuntimeException> answer = awaited != null ? awaited : start.get();
        if (!answer.isDone()) {
            awaited = answer;
            return false;
        }
        Admission.throwIfAny(answer.join());
        return true;
    }

    /** Ends the first attempt, in a way that makes the framework send nothing to the client. */
    public @Nullable Object suspend() {
        throw SUSPENDED;
    }

    private <T> CompletableFuture<T> resume(Callable<T> framework) {
        try {
            if (isUnwanted()) {
                scope().abandon();
                return CompletableFuture.failedFuture(new CancellationException());
            }
            return attempt(framework);
        } finally {
            awaited = null;
        }
    }

    private <T> CompletableFuture<T> attempt(Callable<T> framework) {
        Thread outer = dispatching;
        dispatching = Thread.currentThread();
        try {
            return CompletableFuture.completedFuture(CurrentScope.during(this::scope, framework));
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        } finally {
            dispatching = outer;
        }
    }
}
