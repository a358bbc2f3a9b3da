package dev.ratelimit.manual;

import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/places")
public class PlacesResource {
    @Inject
    @RestClient
    Geocoder geocoder;

    @GET
    public Uni<String> find(@QueryParam("q") String query) {
        return geocoder.find(query);
    }
}
