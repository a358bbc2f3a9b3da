package dev.ratelimit.manual;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Usage;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.List;

@Path("/shop")
public class ShopResource {
    public record Order(String item) {}

    @Inject
    RateLimiter limiter;

    @GET
    @RateLimited("api")
    public List<Order> orders() {
        return List.of(new Order("bucket"));
    }

    @POST
    @RateLimited("requests")
    @RateLimited(value = "instances", costFrom = "count")
    public void run(@QueryParam("count") int count) {}

    @GET
    @Path("defaults")
    @RateLimited(value = "default", cost = 1, keyFrom = "", costFrom = "", defaultCost = 0, maxWait = "")
    public void defaults() {}

    @GET
    @Path("billed")
    @RateLimited("billed")
    public void billed() {}

    @GET
    @Path("meter/{shop}")
    public String meter(@PathParam("shop") String shop) {
        Usage usage = limiter.policy("shop").key(shop).peekAndAwait();
        String callLimit = usage.used() + "/" + usage.burst();
        return callLimit;
    }

    public void charge(String user, long estimate, long actual) {
        Permit permit = limiter.policy("llm").key(user).cost(estimate).acquireAndAwait();
        permit.settle(actual);
    }
}
