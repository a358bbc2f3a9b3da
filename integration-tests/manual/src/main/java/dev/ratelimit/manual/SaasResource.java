package dev.ratelimit.manual;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.security.Authenticated;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

@Path("/saas")
@Authenticated
public class SaasResource {
    @Inject
    RateLimiter limiter;

    @POST
    @Path("exports")
    @RateLimited("saas")
    @RateLimited("exports")
    public void export() throws InterruptedException {
        Thread.sleep(1000); // Your slow work.
    }

    @GET
    @Path("usage")
    public Uni<PlanUsage> usage() {
        return limiter.policy("saas").peekAll();
    }
}
