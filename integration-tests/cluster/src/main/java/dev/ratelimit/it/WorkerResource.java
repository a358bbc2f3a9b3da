package dev.ratelimit.it;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;

/** Each return type on a worker: as a limited endpoint, and as a limited bean behind a free endpoint. */
@Path("worker")
@Blocking
public class WorkerResource {

    private final Witness witness;
    private final InnerBean inner;

    WorkerResource(Witness witness, InnerBean inner) {
        this.witness = witness;
        this.inner = inner;
    }

    @GET
    @Path("endpoint/plain")
    @RateLimited("once")
    public String plain() {
        return witness.report();
    }

    @GET
    @Path("endpoint/uni")
    @RateLimited("once")
    public Uni<String> uni() {
        return Uni.createFrom().item(witness.report());
    }

    @GET
    @Path("endpoint/stage")
    @RateLimited("once")
    public CompletionStage<String> stage() {
        return completedFuture(witness.report());
    }

    @GET
    @Path("endpoint/multi")
    @RateLimited("once")
    public Multi<String> multi() {
        return Multi.createFrom().item(witness.report());
    }

    @GET
    @Path("bean/plain")
    public String innerPlain() {
        return inner.plain();
    }

    @GET
    @Path("bean/uni")
    public Uni<String> innerUni() {
        return inner.uni();
    }

    @GET
    @Path("bean/stage")
    public CompletionStage<String> innerStage() {
        return inner.stage();
    }

    @GET
    @Path("bean/multi")
    public Uni<String> innerMulti() {
        return inner.multi().toUni();
    }
}
