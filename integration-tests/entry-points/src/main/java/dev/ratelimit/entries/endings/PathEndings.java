package dev.ratelimit.entries.endings;

import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;

/** Endpoints that only {@code paths} limits. */
@Path("endings/paths")
public class PathEndings {

    private final Work work;

    PathEndings(Work work) {
        this.work = work;
    }

    @GET
    @Path("plain/{key}")
    @NonBlocking
    public String plain(String key) {
        return work.plain(key);
    }

    @GET
    @Path("blocking/{key}")
    @Blocking
    public String blocking(String key) {
        return work.plain(key);
    }

    @GET
    @Path("uni/{key}")
    public Uni<String> uni(String key) {
        return work.uni(key);
    }

    @GET
    @Path("stage/{key}")
    public CompletionStage<String> stage(String key) {
        return work.stage(key);
    }

    @GET
    @Path("multi/{key}")
    public Multi<String> multi(String key) {
        return work.multi(key);
    }
}
