package dev.ratelimit.manual;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimiter;
import io.quarkus.security.Authenticated;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

@Path("/saas")
@Authenticated
public class SaasResource {
    @Inject
    RateLimiter limiter;

    @GET
    @Path("report")
    @Metered
    public String report() {
        return "report";
    }

    @GET
    @Path("usage")
    public Uni<PlanUsage> usage() {
        return limiter.policy("saas").peekAll();
    }

    @POST
    @Path("top-ups/{customer}/{order}")
    @RolesAllowed("payments")
    public Uni<Void> topUp(String customer, String order) {
        return limiter.policy("saas").key(customer).grant(1000, order);
    }
}
