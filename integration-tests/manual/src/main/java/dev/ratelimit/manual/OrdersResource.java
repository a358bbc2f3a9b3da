package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import io.quarkus.security.Authenticated;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/orders")
@Authenticated
@RateLimited("tenant")
@RateLimited("member")
public class OrdersResource {
    @GET
    public String list() {
        return "no orders";
    }
}
