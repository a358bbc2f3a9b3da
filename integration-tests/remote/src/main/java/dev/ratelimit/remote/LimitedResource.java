package dev.ratelimit.remote;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** An endpoint for each value of {@code on-store-failure}, and one for steady load. */
@Path("/")
public class LimitedResource {
    @GET
    @Path("shared/{caller}")
    @RateLimited(value = "shared", keyFrom = "caller")
    public String shared(@PathParam("caller") String caller) {
        return "";
    }

    @GET
    @Path("strict")
    @RateLimited("strict")
    public String strict() {
        return "";
    }

    @GET
    @Path("lenient")
    @RateLimited("lenient")
    public String lenient() {
        return "";
    }

    @GET
    @Path("busy")
    @RateLimited("busy")
    public String busy() {
        return "";
    }
}
