package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.Dispatch;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.core.Context;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** For each kind of return type: how a call waits to be admitted, and when it has ended. */
final class Results {

    private Results() {}

    static @Nullable Object invoke(Supplier<Invocation> calls) throws Exception {
        Invocation call = calls.get();
        if (call.isPaidAndEndedElsewhere()) {
            return call.proceed();
        }
        Class<?> type = call.context().getMethod().getReturnType();
        if (call.method().spec().id().endsWith("kotlin.coroutines.Continuation)")) {
            return KotlinResults.suspending(call);
        }
        if (type == Uni.class) {
            return Uni.createFrom().deferred(() -> uni(calls.get(), result -> (Uni<?>) result));
        }
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            return Uni.createFrom()
                    .deferred(() -> uni(call, result -> Uni.createFrom().completionStage((CompletionStage<?>) result)))
                    .subscribeAsCompletionStage();
        }
        if (type != Multi.class && !type.getName().equals("kotlinx.coroutines.flow.Flow")) {
            return plain(call);
        }
        // A stream's status goes out before it is subscribed to, so its refusal cannot wait until then.
        boolean admitNow = call.scope().hasResponse() && !Context.isOnEventLoopThread();
        if (admitNow) {
            call.await();
            if (call.isPaidAndEndedElsewhere()) {
                return call.proceed();
            }
        }
        Supplier<Invocation> each = admitNow ? () -> call : calls;
        return type == Multi.class ? Multi.createFrom().deferred(() -> multi(each.get())) : KotlinResults.flow(each);
    }

    private static @Nullable Object plain(Invocation call) throws Exception {
        if (!(call.entry() instanceof Dispatch dispatch) || !dispatch.canSuspend()) {
            call.await();
        } else if (!dispatch.admit(call::start)) {
            return dispatch.suspend();
        }
        CallOutcome outcome = CallOutcome.THROWN;
        try {
            Object result = call.proceed();
            outcome = CallOutcome.SUCCESS;
            return result;
        } finally {
            call.end(outcome);
        }
    }

    private static Uni<Object> uni(Invocation call, Function<Object, Uni<?>> asUni) {
        return call.admitted()
                .<Object>chain(admitted -> {
                    try {
                        return asUni.apply(call.proceed());
                    } catch (Exception e) {
                        return Uni.createFrom().failure(e);
                    }
                })
                .onTermination()
                .invoke((item, failure, cancelled) ->
                        call.end(cancelled ? CallOutcome.FAILURE : CallOutcome.of(failure)));
    }

    private static Multi<Object> multi(Invocation call) {
        return call.admitted()
                .onItem()
                .<Object>transformToMulti(Unchecked.function(admitted -> (Multi<?>) call.proceed()))
                .onTermination()
                .invoke((failure, cancelled) -> call.end(cancelled ? CallOutcome.FAILURE : CallOutcome.of(failure)));
    }
}
