package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

@RegisterRestClient(configKey = "geocoder")
@RateLimited(value = "geocoder", maxWait = "3s")
public interface Geocoder {
    @GET
    Uni<String> find(@QueryParam("q") String query);
}
