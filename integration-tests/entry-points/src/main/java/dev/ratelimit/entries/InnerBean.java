package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;

/** A limited bean that an entry point without a limit calls. */
@ApplicationScoped
class InnerBean {
    @RateLimited("two")
    Uni<String> call() {
        return Here.uni();
    }

    @RateLimited("queue")
    Uni<String> queued() {
        return Here.uni();
    }
}
