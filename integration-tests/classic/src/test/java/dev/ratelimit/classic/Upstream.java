package dev.ratelimit.classic;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

/** A client of this application's own unlimited endpoint. */
@RegisterRestClient(configKey = "upstream")
public interface Upstream {

    @GET
    @Path("/method/free")
    @RateLimited("outgoing")
    String call();
}
