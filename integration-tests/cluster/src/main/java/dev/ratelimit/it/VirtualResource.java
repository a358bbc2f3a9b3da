package dev.ratelimit.it;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.quarkus.arc.profile.IfBuildProfile;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;

/** Each return type as a limited endpoint on a virtual thread. Left out of a build on Java 17, which it would fail. */
@Path("virtual/endpoint")
@RunOnVirtualThread
@RateLimited("once")
@IfBuildProfile("virtual-endpoints")
public class VirtualResource {

    private final Witness witness;

    VirtualResource(Witness witness) {
        this.witness = witness;
    }

    @GET
    @Path("plain")
    public String plain() {
        return witness.report();
    }

    @GET
    @Path("uni")
    public Uni<String> uni() {
        return Uni.createFrom().item(witness.report());
    }

    @GET
    @Path("stage")
    public CompletionStage<String> stage() {
        return completedFuture(witness.report());
    }

    @GET
    @Path("multi")
    public Multi<String> multi() {
        return Multi.createFrom().item(witness.report());
    }
}
