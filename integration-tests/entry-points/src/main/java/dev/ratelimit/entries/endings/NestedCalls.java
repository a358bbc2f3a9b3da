package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;

/** Limited methods that a call makes while it runs. */
@ApplicationScoped
class NestedCalls {

    @RateLimited(value = "three", keyFrom = "key")
    Uni<String> returns(String key) {
        return Uni.createFrom().item(key);
    }

    @RateLimited(value = "guess", keyFrom = "key")
    Uni<String> fails(String key) {
        return Uni.createFrom().failure(new Work.Mapped());
    }

    @RateLimited("calls")
    Uni<String> needsSlot(String key) {
        return Uni.createFrom().item(key);
    }
}
