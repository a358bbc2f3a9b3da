package dev.ratelimit.runtime.entry.cdi;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RequestCharges;
import dev.ratelimit.runtime.entry.RunningMethod;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.core.Context;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One call of a limited method, with an adapter for each kind of return type.
 *
 * @param endpoint whether the method serves the context's request, and is not just called during it
 */
record Invocation(
        InvocationContext invocation,
        LimitedMethod method,
        CallContext context,
        boolean endpoint,
        Admission admission) {
    @Nullable
    Object run() throws Exception {
        RequestCharges charges = charges();
        if (charges != null && method.spec().endpoint() && charges.hasPaidFor(method)) {
            return invocation.proceed();
        }
        Class<?> type = invocation.getMethod().getReturnType();
        boolean stage = type == CompletionStage.class || type == CompletableFuture.class;
        if (!stage && type != Uni.class && type != Multi.class) {
            return plain();
        }

        LimitResult.Admitted paid =
                charges != null && charges.unpaid(requests()).isEmpty() ? charges.paid() : null;
        if (paid == null && charges != null && type == Multi.class && !Context.isOnEventLoopThread()) {
            // A stream's status goes out before it is subscribed to, so its refusal cannot wait until then.
            paid = await(requests());
        }
        if (paid != null) {
            return proceedAndWatch(paid);
        }
        if (type == Multi.class) {
            return Multi.createFrom().deferred(this::multi);
        }
        Uni<Object> result = Uni.createFrom().deferred(() -> uni(stage));
        return stage ? result.subscribeAsCompletionStage() : result;
    }

    private Multi<Object> multi() {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        return admittedUntil(over)
                .onItem()
                .<Object>transformToMulti(Unchecked.function(permit -> (Multi<?>) proceedAndWatch(permit)))
                .onTermination()
                .invoke(() -> over.complete(true));
    }

    private Uni<Object> uni(boolean stage) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        return admittedUntil(over)
                .<Object>chain(permit -> {
                    try {
                        Object result = proceedAndWatch(permit);
                        return stage ? Uni.createFrom().completionStage((CompletionStage<?>) result) : (Uni<?>) result;
                    } catch (Exception e) {
                        return Uni.createFrom().failure(e);
                    }
                })
                .onTermination()
                .invoke(() -> over.complete(true));
    }

    private Uni<LimitResult.Admitted> admittedUntil(CompletableFuture<?> over) {
        return admission.uni(requests(), context, endpoint, admitted -> over.thenRun(() -> end(admitted)));
    }

    private @Nullable Object plain() throws Exception {
        List<LimitRequest> requests = requests();
        if (endpoint && context instanceof EntryCall call && call.isDispatching()) {
            List<LimitRequest> unpaid = call.charges().unpaid(requests);
            if (Admission.wouldBlockEventLoop(unpaid) && !call.admit(admission, requests)) {
                return call.suspend();
            }
        }
        LimitResult.Admitted admitted = await(requests);
        try {
            Object result = proceed(admitted);
            succeeded(admitted);
            return result;
        } finally {
            end(admitted);
        }
    }

    private LimitResult.Admitted await(List<LimitRequest> requests) {
        RequestCharges charges = charges();
        if (charges != null && charges.unpaid(requests).isEmpty()) {
            return requireNonNull(charges.paid());
        }
        if (Admission.wouldBlockEventLoop(requests)) {
            throw new IllegalStateException("@RateLimited on " + method.spec().id()
                    + " was called on an event loop, where it cannot wait for another node or a queue."
                    + " Return Uni, Multi or CompletionStage from it, or call it from a worker (@Blocking)");
        }
        LimitResult.Admitted admitted = admission.await(requests, context, endpoint);
        return charges == null ? admitted : Objects.requireNonNullElse(charges.paid(), admitted);
    }

    /** Null unless this call is an endpoint serving a request. */
    private @Nullable RequestCharges charges() {
        return endpoint ? context.charges() : null;
    }

    private List<LimitRequest> requests() {
        List<LimitRequest> requests = method.requests(invocation.getParameters(), annotation -> true);
        int calls = context.calls(invocation.getMethod(), invocation.getParameters());
        if (calls > 1) {
            requests.replaceAll(request -> request.withCost(Math.min(request.cost(), Long.MAX_VALUE / calls) * calls));
        }
        return requests;
    }

    private Object proceed(LimitResult.Admitted admitted) throws Exception {
        if (endpoint && context.isAbandoned()) {
            admitted.release();
            throw new CancellationException();
        }
        LimitResult.Admitted own = new LimitResult.Admitted(admitted.permits(), method.settledPolicies());
        RequestCharges charges = charges();
        if (charges != null) {
            charges.enter(method);
        }
        try {
            return new RunningMethod(invocation.getTarget(), method.spec().fromClass(), own).run(invocation::proceed);
        } catch (Exception e) {
            failed();
            throw e;
        } finally {
            if (charges != null) {
                charges.leave();
            }
        }
    }

    /** Follows an asynchronous result to its end, where a policy counts failures. */
    private Object proceedAndWatch(LimitResult.Admitted admitted) throws Exception {
        Object result = proceed(admitted);
        if (!method.countsFailures()) {
            return result;
        }
        if (result instanceof Uni<?> uni) {
            return uni.invoke(() -> succeeded(admitted)).onFailure().invoke(this::failed);
        }
        if (result instanceof Multi<?> multi) {
            return multi.onCompletion()
                    .invoke(() -> succeeded(admitted))
                    .onFailure()
                    .invoke(this::failed);
        }
        return ((CompletionStage<?>) result).whenComplete((value, failure) -> {
            if (failure == null) {
                succeeded(admitted);
            } else {
                failed();
            }
        });
    }

    /** A request's own permits are judged by its response instead, which may still have a failure's status. */
    private void succeeded(LimitResult.Admitted admitted) {
        if (method.countsFailures() && charges() == null) {
            admitted.succeeded();
        }
    }

    /** A request's own permits end with its response instead. */
    private void end(LimitResult.Admitted admitted) {
        if (charges() == null) {
            admitted.end();
        }
    }

    private void failed() {
        RequestCharges charges = charges();
        if (charges != null) {
            charges.markFailed();
        }
    }
}
