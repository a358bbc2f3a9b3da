package dev.ratelimit;

import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/**
 * Picks the plan for {@code plan-from=bean:<identifier>}. Implement it in a bean with that {@link
 * io.smallrye.common.annotation.Identifier}. It is asked on every call, maybe on an event loop, and must not block.
 */
@FunctionalInterface
public interface PlanResolver {

    /**
     * The caller's plan, or a null item to let the next source decide. After a failure or {@code store.timeout}, the
     * caller keeps the last plan that this node saw. Without one, the policy's {@code per-key} applies; if that would
     * refuse the call or is {@code unlimited}, the call is refused with 503.
     */
    Uni<@Nullable Plan> plan(Caller caller);
}
