package dev.ratelimit.it;

import dev.ratelimit.RateLimiter;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.time.Duration;

/** The limiter from code, on the bucket of the user who calls. */
@Path("/code")
public class CodeResource {

    private final RateLimiter limiter;

    CodeResource(RateLimiter limiter) {
        this.limiter = limiter;
    }

    @POST
    @Path("spend/{estimate}/{actual}")
    public void spend(@PathParam("estimate") long estimate, @PathParam("actual") long actual) {
        call().cost(estimate).acquireAndAwait().settle(actual);
    }

    @GET
    @Path("used")
    public long used() {
        return call().peekAndAwait().used();
    }

    @POST
    @Path("reset")
    public void reset() {
        call().resetAndAwait();
    }

    @POST
    @Path("pause/{seconds}")
    public void pause(@PathParam("seconds") long seconds) {
        call().pauseAndAwait(Duration.ofSeconds(seconds));
    }

    private RateLimiter.Call call() {
        return limiter.policy("metered");
    }
}
