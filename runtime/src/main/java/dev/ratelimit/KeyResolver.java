package dev.ratelimit;

import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the key for {@code key=bean:<identifier>}. Implement it in a bean with that {@link
 * io.smallrye.common.annotation.Identifier}. It may be called on an event loop, and must not block.
 */
@FunctionalInterface
public interface KeyResolver {

    /**
     * The caller's key. After a null item, the caller's address is used. So it is after a failure or {@code store.timeout},
     * unless the policy has a calendar quota: then the call is refused with 503.
     */
    Uni<@Nullable String> key(Caller caller);
}
