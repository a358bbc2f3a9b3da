package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.quarkus.vertx.web.Route;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** An endpoint that a limited route passes the request on to, as a route filter does. */
@Path("behind-a-route")
public class BehindARoute {

    @ApplicationScoped
    static class InFront {
        @Route(path = "/behind-a-route")
        @RateLimited("three")
        void filter(RoutingContext routing) {
            routing.next();
        }
    }

    @GET
    @RateLimited("two")
    public String endpoint() {
        return "ok";
    }
}
