package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/catalog")
public class CatalogResource {
    @GET
    @RateLimited("catalog")
    public String list() {
        return "tea, coffee";
    }
}
