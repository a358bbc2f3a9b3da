package dev.ratelimit.runtime.cdi;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Pass;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.core.Context;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One call of a limited method, with an adapter for each kind of return type. */
record Invocation(InvocationContext context, Site site, Visit visit, Waits waits) {

    Object run() throws Exception {
        if (site.spec().endpoint() && visit.hasPaidFor(site)) {
            return context.proceed();
        }
        Class<?> type = context.getMethod().getReturnType();
        boolean endpoint = site.spec().endpoint();
        boolean stage = type == CompletionStage.class || type == CompletableFuture.class;
        if (!stage && type != Uni.class && type != Multi.class) {
            return plain();
        }
        Pass paid = endpoint && visit.unpaid(demands()).isEmpty() ? visit.paid() : null;
        if (paid == null && endpoint && type == Multi.class && !Context.isOnEventLoopThread()) {
            // A stream's status goes out before it is subscribed to, so its refusal cannot wait until then.
            paid = awaitPass();
        }
        if (paid != null) {
            return watch(proceed(paid), paid);
        }
        Uni<Pass> pass = Uni.createFrom().deferred(() -> waits.lazily(demands(), visit, endpoint));
        if (type == Multi.class) {
            return pass.onItem().transformToMulti(Unchecked.function(given -> (Multi<?>) watch(proceed(given), given)));
        }
        if (type == Uni.class) {
            return pass.chain(Unchecked.function(given -> (Uni<?>) watch(proceed(given), given)));
        }
        return pass.chain(given -> {
                    try {
                        return Uni.createFrom().completionStage((CompletionStage<?>) watch(proceed(given), given));
                    } catch (Exception e) {
                        return Uni.createFrom().failure(e);
                    }
                })
                .subscribeAsCompletionStage();
    }

    private Object plain() throws Exception {
        Pass pass = awaitPass();
        Object result = proceed(pass);
        succeeded(pass);
        return result;
    }

    private Pass awaitPass() {
        boolean endpoint = site.spec().endpoint();
        List<Demand> demands = endpoint ? visit.unpaid(demands()) : demands();
        if (demands.isEmpty()) {
            return requireNonNull(visit.paid());
        }
        if (site.isEnforced() && Context.isOnEventLoopThread()) {
            throw new IllegalStateException("@RateLimited on " + site.spec().id()
                    + " was called on an event loop, where it cannot wait for another node or a queue."
                    + " Return Uni, Multi or CompletionStage from it, or call it from a worker (@Blocking)");
        }
        Pass pass = waits.blocking(demands, visit, endpoint, site.mayQueue());
        return endpoint ? Objects.requireNonNullElse(visit.paid(), pass) : pass;
    }

    private List<Demand> demands() {
        return Site.demands(site.uses(), context.getParameters());
    }

    private Object proceed(Pass pass) throws Exception {
        try {
            return new Frame(context.getTarget(), site.spec().fromClass(), new Pass(pass.holdings(), site))
                    .run(context::proceed);
        } catch (Exception e) {
            failed();
            throw e;
        }
    }

    /** Follows an asynchronous result to its end, where a policy counts failures. */
    private Object watch(Object result, Pass pass) {
        if (!site.countsFailures()) {
            return result;
        }
        if (result instanceof Uni<?> uni) {
            return uni.invoke(() -> succeeded(pass)).onFailure().invoke(this::failed);
        }
        if (result instanceof Multi<?> multi) {
            return multi.onCompletion()
                    .invoke(() -> succeeded(pass))
                    .onFailure()
                    .invoke(this::failed);
        }
        return ((CompletionStage<?>) result).whenComplete((value, failure) -> {
            if (failure == null) {
                succeeded(pass);
            } else {
                failed();
            }
        });
    }

    /** A request's own pass is judged by its response instead, which may still have a failure's status. */
    private void succeeded(Pass pass) {
        if (site.countsFailures() && !(site.spec().endpoint() && visit.request() != null)) {
            pass.succeeded();
        }
    }

    private void failed() {
        if (site.spec().endpoint()) {
            visit.failed();
        }
    }
}
