package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.EntryMethod;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RunningMethod;
import dev.ratelimit.runtime.limiter.LimitRequest;
import io.smallrye.mutiny.Uni;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call of a limited method. It is admitted, then proceeds, and then ends with the method's result.
 *
 * @param entry null if the method has no other entry point than the interceptor, which then ends the scope
 */
record Invocation(
        InvocationContext context,
        LimitedMethod method,
        CallScope scope,
        @Nullable EntryMethod entry,
        Admission admission,
        AtomicBoolean entered) {

    /** The key under which {@link BodyInterceptor} finds the scope. */
    static final String SCOPE = Invocation.class.getName();

    /** Whether the limiter has nothing left to do but let the method run. */
    boolean isPaidAndEndedElsewhere() {
        return entry != null
                && !entry.isJudgedByResult()
                && scope.unpaid(requests()).isEmpty();
    }

    CompletableFuture<@Nullable RuntimeException> start() {
        return admission.start(scope, requests());
    }

    Uni<Void> admitted() {
        return admission.uni(scope, requests());
    }

    void await() {
        List<LimitRequest> requests = requests();
        if (Admission.wouldBlockEventLoop(scope, requests)) {
            throw new IllegalStateException("@RateLimited on " + method.spec().id()
                    + " was called on an event loop, where it cannot wait for another node or a queue."
                    + " Return Uni, Multi or CompletionStage from it, or call it from a worker (@Blocking)");
        }
        admission.await(scope, requests);
    }

    RunningMethod running() {
        return new RunningMethod(context.getTarget(), method, scope);
    }

    Object proceed() throws Exception {
        if (entry != null && entry.isUnwanted()) {
            scope.abandon();
        }
        scope.enter(method);
        entered.set(true);
        try {
            if (method.hasEstimate()) {
                context.getContextData().put(SCOPE, scope);
            }
            return running().run(context::proceed);
        } finally {
            scope.leave();
        }
    }

    /** A call that ends before its method was entered pays nothing. The scope may by now be at the request's next method. */
    void end(CallOutcome outcome) {
        if (!entered.get()) {
            scope.abandon();
        }
        if (entry == null) {
            scope.end(outcome);
        } else if (entry.isJudgedByResult()) {
            scope.judge(outcome);
        }
    }

    private List<LimitRequest> requests() {
        return entry != null && entry.isPaid(method)
                ? List.of()
                : method.requests(scope, context.getParameters(), annotation -> true);
    }
}
