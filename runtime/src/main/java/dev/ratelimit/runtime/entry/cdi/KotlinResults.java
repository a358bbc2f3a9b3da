package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.RunningMethod;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import kotlin.Result;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.coroutines.jvm.internal.ContinuationImpl;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.ThreadContextElementKt;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.future.FutureKt;
import org.jspecify.annotations.Nullable;

/**
 * {@link Results} for Kotlin's {@code suspend} functions and flows. Only an application that has one loads this class.
 *
 * <p>A suspending function takes a continuation as its last argument. It either returns its result, or returns {@link #SUSPENDED} and
 * later gives the result to the continuation. In Kotlin, {@link #limited} would be:
 *
 * <pre>
 * try { admission.await(); work() } finally { end() }
 * </pre>
 */
@SuppressWarnings("unchecked")
final class KotlinResults {

    private static final Object SUSPENDED = IntrinsicsKt.getCOROUTINE_SUSPENDED();

    private interface Suspending {
        @Nullable
        Object call(Continuation<Object> continuation) throws Exception;
    }

    private KotlinResults() {}

    static @Nullable Object suspending(Invocation call) {
        Object[] arguments = call.context().getParameters().clone();
        int last = arguments.length - 1;
        Suspending body = continuation -> {
            arguments[last] = continuation;
            call.context().setParameters(arguments);
            return call.proceed();
        };
        return limited(
                call,
                (Continuation<Object>) arguments[last],
                continuation -> BuildersKt.withContext(
                        inside(call.running()),
                        (scope, inner) -> then(body, (Continuation<Object>) inner, KotlinResults::valueOf),
                        continuation));
    }

    /** A flow may change its context only with {@code flowOn}. The outer one keeps the collector's code outside the method. */
    static Object flow(Supplier<Invocation> calls) {
        Flow<Object> limited = FlowKt.flow((collector, caller) -> {
            Invocation call = calls.get();
            return limited(
                    call,
                    (Continuation<Object>) caller,
                    continuation -> FlowKt.flowOn((Flow<Object>) call.proceed(), inside(call.running()))
                            .collect(collector, continuation));
        });
        return FlowKt.flowOn(limited, inside(null));
    }

    /** Makes the method the running one on every thread that the coroutine resumes on. */
    private static CoroutineContext inside(@Nullable RunningMethod method) {
        return ThreadContextElementKt.asContextElement(RunningMethod.INNERMOST, method);
    }

    private static @Nullable Object limited(Invocation call, Continuation<Object> caller, Suspending work) {
        Suspending admitted =
                continuation -> then(waiting -> FutureKt.await(call.start().copy(), waiting), continuation, refusal -> {
                    Admission.throwIfAny((RuntimeException) valueOf(refusal));
                    return then(work, continuation, KotlinResults::valueOf);
                });
        return then(admitted, caller, result -> {
            Throwable thrown = result instanceof Result.Failure failure ? failure.exception : null;
            call.end(thrown instanceof CancellationException ? CallOutcome.FAILURE : CallOutcome.of(thrown));
            return valueOf(result);
        });
    }

    /** Runs {@code first}, and gives its value or {@link Result.Failure} to {@code next}, at once or after a suspension. */
    private static @Nullable Object then(
            Suspending first, Continuation<Object> caller, UnaryOperator<@Nullable Object> next) {
        Object result;
        try {
            // Only the compiler's own kind of continuation is resumed on the coroutine's dispatcher.
            result = first.call(new ContinuationImpl(caller) {
                @Override
                protected @Nullable Object invokeSuspend(Object resumedWith) {
                    return next.apply(resumedWith);
                }
            });
        } catch (Throwable failure) {
            result = ResultKt.createFailure(failure);
        }
        return SUSPENDED.equals(result) ? result : next.apply(result);
    }

    private static @Nullable Object valueOf(@Nullable Object result) {
        ResultKt.throwOnFailure(result);
        return result;
    }
}
