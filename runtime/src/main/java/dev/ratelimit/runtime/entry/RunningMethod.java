package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.limiter.LimitResult;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The body of a limited method that is running on this thread.
 *
 * @param fromClass whether the method is limited by its class's annotation
 */
public record RunningMethod(@Nullable Object target, boolean fromClass, LimitResult.Admitted admitted) {

    private static final ThreadLocal<@Nullable RunningMethod> INNERMOST = new ThreadLocal<>();

    public static @Nullable RunningMethod innermost() {
        return INNERMOST.get();
    }

    public Object run(Callable<Object> body) throws Exception {
        RunningMethod outer = INNERMOST.get();
        INNERMOST.set(this);
        try {
            return body.call();
        } finally {
            INNERMOST.set(outer);
        }
    }
}
