package dev.ratelimit.runtime.entry.cdi;

import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.RunningMethod;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import kotlin.Result;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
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
 * try { admission.await(); withContext(runningMethod) { work() } } finally { end() }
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
        return limited(call, (Continuation<Object>) arguments[last], continuation -> {
            arguments[last] = continuation;
            call.context().setParameters(arguments);
            return call.proceed();
        });
    }

    static Object flow(Supplier<Invocation> calls) {
        return FlowKt.<Object>flow((collector, caller) -> {
            Invocation call = calls.get();
            return limited(
                    call,
                    (Continuation<Object>) caller,
                    continuation -> ((Flow<Object>) call.proceed()).collect(collector, continuation));
        });
    }

    private static @Nullable Object limited(Invocation call, Continuation<Object> caller, Suspending work) {
        Suspending withPermit = continuation -> BuildersKt.withContext(
                ThreadContextElementKt.asContextElement(RunningMethod.INNERMOST, call.running()),
                (scope, inner) -> then(work, (Continuation<Object>) inner, KotlinResults::valueOf),
                continuation);
        Suspending admitted =
                continuation -> then(waiting -> FutureKt.await(call.start().copy(), waiting), continuation, refusal -> {
                    Admission.throwIfAny((RuntimeException) valueOf(refusal));
                    return then(withPermit, continuation, KotlinResults::valueOf);
                });
        return then(admitted, caller, result -> {
            call.end(result instanceof Result.Failure ? CallOutcome.FAILURE : CallOutcome.SUCCESS);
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
