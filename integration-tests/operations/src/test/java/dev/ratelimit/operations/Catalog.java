package dev.ratelimit.operations;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

public interface Catalog {
    @GET
    @Path("inherited")
    @RateLimited("orders")
    String inherited();
}
