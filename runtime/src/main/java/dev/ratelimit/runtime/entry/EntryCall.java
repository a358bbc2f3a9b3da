package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.policy.KeySource;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call that a framework makes to a method of the application: a gRPC call, a GraphQL field, a reactive route or a WebSocket
 * callback. The interceptor charges it. The protocol's adapter says who is calling and when the call ends, and runs the
 * framework's own code through {@link #dispatch}.
 *
 * <p>A method that returns a plain value cannot wait on an event loop. So when its answer is not there at once, the
 * interceptor leaves without running the method, and {@link #dispatch} runs the framework's code a second time when the
 * answer has come. The interceptor then picks it up. Both attempts run on one event loop, so the fields need no lock.
 */
public abstract class EntryCall implements CallContext {
    private static final String KEY = EntryCall.class.getName();
    private static final ThreadLocal<@Nullable EntryCall> DISPATCHING = new ThreadLocal<>();

    private final Origin origin;
    private final RequestCharges charges;

    /** The answer that the first attempt has left for the second. */
    private @Nullable CompletableFuture<LimitResult> awaited;

    protected EntryCall(Origin origin, RequestCharges charges) {
        this.origin = origin;
        this.charges = charges;
    }

    /** The call that this thread works for, also after it has moved to a worker or into a callback; null if there is none. */
    public static @Nullable EntryCall current() {
        EntryCall dispatching = DISPATCHING.get();
        if (dispatching != null) {
            return dispatching;
        }
        Context context = ownContext();
        return context == null ? null : context.getLocal(KEY);
    }

    /**
     * Runs the framework's code that calls the method. The future is done on return, unless a plain method has to wait. It
     * fails with a {@link CancellationException} if the call is abandoned meanwhile.
     */
    public final <T> CompletableFuture<T> dispatch(Callable<T> framework) {
        CompletableFuture<LimitResult> before = awaited;
        CompletableFuture<T> attempt = attempt(framework);
        CompletableFuture<LimitResult> answer = awaited;
        if (before != null || answer == null) {
            return attempt;
        }
        return answer.handleAsync((result, failure) -> resume(result, framework), executor())
                .thenCompose(Function.identity());
    }

    /** Whether this thread is inside {@link #dispatch}. */
    @SuppressWarnings("ReferenceEquality")
    public final boolean isDispatching() {
        return DISPATCHING.get() == this;
    }

    /**
     * Charges a plain method without blocking. If it returns false, the interceptor must leave through {@link #suspend}.
     *
     * @throws RateLimitExceededException if the call is refused
     */
    public final boolean admit(Admission admission, List<LimitRequest> requests) {
        CompletableFuture<LimitResult> answer = awaited != null ? awaited : admission.start(requests, this, true);
        if (!answer.isDone()) {
            awaited = answer;
            return false;
        }
        Throwable failure = Admission.finish(answer, this, true);
        if (failure != null) {
            throw Causes.unchecked(failure);
        }
        return true;
    }

    /** Ends the first attempt, in a way that makes the framework send nothing to the client. */
    public @Nullable Object suspend() {
        throw new Suspended();
    }

    @Override
    public abstract boolean isEndpoint(LimitedMethod limited, Method method);

    @Override
    public final RequestCharges charges() {
        return charges;
    }

    @Override
    public void note(LimitResult result, boolean endpoint) {
        charges.note(result, endpoint);
        if (endpoint && result instanceof LimitResult.Refused) {
            abandon();
        }
    }

    @Override
    public void abandon() {
        charges.abandon(false);
    }

    @Override
    public @Nullable Address address() {
        return origin.address();
    }

    @Override
    public @Nullable RoutingContext request() {
        return origin.request();
    }

    @Override
    public List<String> headers(String name) {
        return origin.headers(name);
    }

    @Override
    public @Nullable String parameter(KeySource source) {
        return origin.parameter(source);
    }

    @Override
    public CompletableFuture<User> user() {
        return origin.user();
    }

    @Override
    public CompletableFuture<User> userWithoutAuthenticating() {
        return origin.userWithoutAuthenticating();
    }

    private <T> CompletableFuture<T> resume(@Nullable LimitResult result, Callable<T> framework) {
        try {
            if (!isAbandoned()) {
                return attempt(framework);
            }
            if (result instanceof LimitResult.Admitted unwanted) {
                unwanted.release();
            }
            return CompletableFuture.failedFuture(new CancellationException());
        } finally {
            awaited = null;
        }
    }

    private <T> CompletableFuture<T> attempt(Callable<T> framework) {
        Context context = ownContext();
        if (context != null) {
            context.putLocal(KEY, this);
        }
        EntryCall outer = DISPATCHING.get();
        DISPATCHING.set(this);
        try {
            return CompletableFuture.completedFuture(framework.call());
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        } finally {
            DISPATCHING.set(outer);
        }
    }

    /** Quarkus gives each request a duplicated context. Any other is shared with other callers. */
    private static @Nullable Context ownContext() {
        Context context = Vertx.currentContext();
        return context != null && VertxContext.isDuplicatedContext(context) ? context : null;
    }

    private static final class Suspended extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Suspended() {
            super("The call waits for its rate limit, and will be made again", null, false, false);
        }
    }
}
