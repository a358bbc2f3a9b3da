package dev.ratelimit.it;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;

/** Limited methods that are not endpoints, so that only the interceptor guards them. */
@ApplicationScoped
@RateLimited("once")
public class InnerBean {

    private final Witness witness;

    InnerBean(Witness witness) {
        this.witness = witness;
    }

    public String plain() {
        return witness.report();
    }

    public Uni<String> uni() {
        return Uni.createFrom().item(witness.report());
    }

    public CompletionStage<String> stage() {
        return completedFuture(witness.report());
    }

    public Multi<String> multi() {
        return Multi.createFrom().item(witness.report());
    }
}
