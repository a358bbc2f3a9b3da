package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.limiter.Ticket;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The body of a limited method that is running on this thread.
 *
 * @param target the bean that it runs on; null for a static method
 */
public record RunningMethod(@Nullable Object target, LimitedMethod method, CallScope scope) {

    public static final ThreadLocal<@Nullable RunningMethod> INNERMOST = new ThreadLocal<>();

    public Object run(Callable<Object> body) throws Exception {
        RunningMethod outer = INNERMOST.get();
        INNERMOST.set(this);
        try {
            return body.call();
        } finally {
            INNERMOST.set(outer);
        }
    }

    /** An annotation on a class charges a call once, however many of the bean's own methods that call uses. */
    @SuppressWarnings("ReferenceEquality")
    public boolean covers(@Nullable Object calledOn, LimitedMethod called) {
        if (!method.spec().fromClass() || !called.spec().fromClass() || calledOn != target) {
            return false;
        }
        List<Ticket> paid = scope.permit().tickets();
        return called.annotations().stream()
                .allMatch(annotation -> paid.stream().anyMatch(annotation::isPaidBy));
    }
}
