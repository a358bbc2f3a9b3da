package dev.ratelimit.runtime.cdi;

import dev.ratelimit.runtime.gate.Pass;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The body of a limited method that is running on this thread.
 *
 * @param fromClass whether the method is limited by its class's annotation
 */
record Frame(@Nullable Object target, boolean fromClass, Pass pass) {

    private static final ThreadLocal<@Nullable Frame> INNERMOST = new ThreadLocal<>();

    static @Nullable Frame innermost() {
        return INNERMOST.get();
    }

    Object run(Callable<Object> body) throws Exception {
        Frame outer = INNERMOST.get();
        INNERMOST.set(this);
        try {
            return body.call();
        } finally {
            INNERMOST.set(outer);
        }
    }
}
