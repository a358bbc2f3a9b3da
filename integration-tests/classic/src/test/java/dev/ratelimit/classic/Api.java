package dev.ratelimit.classic;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/interface")
public interface Api {

    @GET
    @RateLimited("two")
    String limited();
}
