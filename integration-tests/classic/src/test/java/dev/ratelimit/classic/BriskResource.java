package dev.ratelimit.classic;

import dev.ratelimit.RateLimited;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** Behind a queue whose turns are half a millisecond apart. */
@Path("/brisk")
public class BriskResource {

    @Inject
    Visitor visitor;

    @GET
    @RateLimited("brisk")
    public String name() {
        return visitor.name();
    }
}
