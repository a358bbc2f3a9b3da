package dev.ratelimit.databases;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/parcels")
public class ParcelsResource {
    @RegisterRestClient(configKey = "carrier")
    @RateLimited("carrier")
    public interface Carrier {
        @GET
        Uni<String> track();
    }

    private final Carrier carrier;

    ParcelsResource(@RestClient Carrier carrier) {
        this.carrier = carrier;
    }

    @GET
    public Uni<String> track() {
        return carrier.track().onFailure().recoverWithItem("refused");
    }
}
