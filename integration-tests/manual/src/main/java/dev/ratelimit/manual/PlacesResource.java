package dev.ratelimit.manual;

import dev.ratelimit.RateLimiter;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/places")
public class PlacesResource {
    @Inject
    @RestClient
    Geocoder geocoder;

    @Inject
    RateLimiter limiter;

    @GET
    public Uni<String> find(@QueryParam("q") String query) {
        return geocoder.find(query)
                .onFailure(WebApplicationException.class)
                .call(failure -> pauseIfAsked(failure.getResponse()));
    }

    private Uni<Void> pauseIfAsked(Response answer) {
        if (answer.getStatus() != 429) {
            return Uni.createFrom().voidItem();
        }
        // Retry-After may be missing, or a date. Then pause for 10 s.
        String retryAfter = answer.getHeaderString("Retry-After");
        long seconds = retryAfter != null && retryAfter.matches("[1-9][0-9]{0,4}") ? Long.parseLong(retryAfter) : 10;
        return limiter.policy("geocoder").global().pause(Duration.ofSeconds(seconds));
    }
}
