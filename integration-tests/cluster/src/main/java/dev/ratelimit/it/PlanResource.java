package dev.ratelimit.it;

import dev.ratelimit.Caller;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** An endpoint whose callers are on whichever plan they ask for, so that a test can upgrade one. */
@Path("/planned")
public class PlanResource {

    @Singleton
    @io.smallrye.common.annotation.Identifier("asked")
    static class Asked implements PlanResolver {
        @Override
        public Uni<Plan> plan(Caller caller) {
            return Uni.createFrom()
                    .optional(caller.request()
                            .map(routing -> routing.request().getParam("plan"))
                            .map(Plan::named));
        }
    }

    @GET
    @RateLimited("planned")
    public String planned() {
        return "ok";
    }
}
