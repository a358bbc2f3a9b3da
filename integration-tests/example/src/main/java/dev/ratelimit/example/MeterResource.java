package dev.ratelimit.example;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Usage;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;

/** A leaky bucket as a meter, which clients watch to pace themselves. Each page asked for costs a token. */
@Path("/inventory")
public class MeterResource {

    private final RateLimiter limiter;

    MeterResource(RateLimiter limiter) {
        this.limiter = limiter;
    }

    @GET
    @RateLimited(value = "inventory", costFrom = "pages")
    public String inventory(@QueryParam("pages") @DefaultValue("1") int pages) {
        Usage usage = limiter.policy("inventory").peekAndAwait();
        return "Meter: " + usage.used() + "/" + usage.burst() + "\n";
    }
}
