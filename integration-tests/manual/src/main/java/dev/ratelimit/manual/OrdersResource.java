package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/orders")
@RateLimited("tenant")
@RateLimited("member")
public class OrdersResource {
    @GET
    public void list() {}
}
