package dev.ratelimit.it;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;

/** An endpoint for each policy. */
@Path("/")
@NonBlocking
public class LimitsResource {

    private static final String OK = "ok";

    @GET
    @Path("three")
    @RateLimited("three")
    public String three() {
        return OK;
    }

    @GET
    @Path("three-and-once")
    @RateLimited("three")
    @RateLimited("once")
    public String threeAndOnce() {
        return OK;
    }

    @GET
    @Path("fifty")
    @RateLimited("fifty")
    public String fifty() {
        return OK;
    }

    @GET
    @Path("address")
    @RateLimited("address")
    public String address() {
        return OK;
    }

    @GET
    @Path("changed")
    @RateLimited("changed")
    public String changed() {
        return OK;
    }

    @GET
    @Path("flooded")
    @RateLimited("flooded")
    public String flooded() {
        return OK;
    }

    @GET
    @Path("scarce")
    @RateLimited("scarce")
    public String scarce() {
        return OK;
    }

    @GET
    @Path("total")
    @RateLimited("total")
    public String total() {
        return OK;
    }

    @GET
    @Path("warm-up")
    @RateLimited("warm-up")
    public String warmUp() {
        return OK;
    }

    @GET
    @Path("from-the-environment")
    @RateLimited("from-the-environment")
    public String fromTheEnvironment() {
        return OK;
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited("once")
    public Multi<String> events() {
        return Multi.createFrom().items("first", "second");
    }
}
