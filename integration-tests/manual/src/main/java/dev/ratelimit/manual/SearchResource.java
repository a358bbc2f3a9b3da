package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/search")
public class SearchResource {
    @GET
    @RateLimited("search")
    public String search() {
        return "no results";
    }
}
