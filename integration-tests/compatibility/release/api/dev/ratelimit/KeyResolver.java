package dev.ratelimit;

import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the key for {@code key=bean:<identifier>}. Implement it in a bean with that {@link
 * io.smallrye.common.annotation.Identifier}. It may be called on an event loop, and must not block.
 */
@FunctionalInterface
public interface KeyResolver {

    /** The caller's key. After a null item, a failure or {@code store.timeout}, the caller's address is used. */
    Uni<@Nullable String> key(Caller caller);
}
