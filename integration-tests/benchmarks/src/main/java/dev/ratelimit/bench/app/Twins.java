package dev.ratelimit.bench.app;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** One endpoint with no limit and under each policy. It does no work, so nothing hides the limiter's cost. */
@Path("/")
@NonBlocking
public class Twins {
    private static final String BODY = "hello";

    @GET
    @Path("plain")
    public String plain() {
        return BODY;
    }

    @GET
    @Path("limited")
    @RateLimited("limited")
    public String limited() {
        return BODY;
    }

    @GET
    @Path("quota")
    @RateLimited("quota")
    public String quota() {
        return BODY;
    }

    @GET
    @Path("refused")
    @RateLimited("refused")
    public String refused() {
        return BODY;
    }
}
