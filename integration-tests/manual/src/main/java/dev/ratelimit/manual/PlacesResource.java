package dev.ratelimit.manual;

import dev.ratelimit.RateLimiter;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.Duration;

/** The geocoder's upstream, and what to do when that refuses. */
@Path("/places")
public class PlacesResource {
    @Inject
    RateLimiter limiter;

    @GET
    public Place find(@QueryParam("q") String query) {
        return new Place(query);
    }

    public void backOff(Duration retryAfter) {
        limiter.policy("geocoder").global().pauseAndAwait(retryAfter);
    }
}
