package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/products")
@RateLimited("public-api")
public class ProductsResource {
    @GET
    public String list() {
        return "tea, coffee";
    }
}
