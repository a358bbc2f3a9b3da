package dev.ratelimit.manual;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.time.Instant;

@Path("/fake-geocoder")
public class FakeGeocoder {
    @GET
    public Response find(@QueryParam("q") String query) {
        if ("busy".equals(query)) {
            return Response.status(429).header("Retry-After", 30).build();
        }
        return Response.ok(query + " at " + Instant.now()).build();
    }
}
