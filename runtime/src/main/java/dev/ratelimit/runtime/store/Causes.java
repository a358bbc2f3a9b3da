package dev.ratelimit.runtime.store;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Looks inside the exceptions in which futures and frameworks wrap a failure. */
public final class Causes {
    /** A chain of causes may be a loop. */
    private static final int MAX_DEPTH = 10;

    private Causes() {}

    /** The failure or the first of its causes that has this type; null if none has. */
    public static <T extends Throwable> @Nullable T find(@Nullable Throwable failure, Class<T> type) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++) {
            if (type.isInstance(cause)) {
                return type.cast(cause);
            }
            cause = cause.getCause();
        }
        return null;
    }

    /** The failure itself if it is a {@link RuntimeException}, and otherwise a wrapper that {@link #unwrap} removes. */
    public static RuntimeException unchecked(Throwable failure) {
        return failure instanceof RuntimeException unchecked ? unchecked : new CompletionException(failure);
    }

    /** The failure of a future, as it was thrown. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
