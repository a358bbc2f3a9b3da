package dev.ratelimit.classic;

import dev.ratelimit.NotRateLimited;
import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/class")
@RateLimited("two")
public class ClassResource {

    @GET
    public String limited() {
        return "ok";
    }

    @GET
    @Path("free")
    @NotRateLimited
    public String free() {
        return "ok";
    }
}
