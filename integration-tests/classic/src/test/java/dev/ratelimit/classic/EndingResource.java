package dev.ratelimit.classic;

import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.Semaphore;

@Path("/ending")
public class EndingResource {

    static final Semaphore RUNNING = new Semaphore(0);

    public static class Shop {
        @GET
        @RateLimited("by-path")
        public void show() {}
    }

    @Path("shops/{k}")
    public Shop shop(@PathParam("k") long shop) {
        return new Shop();
    }

    /** Answers only when the client has left. */
    @GET
    @Path("late")
    @RateLimited("guess")
    public Response late(@QueryParam("status") int status, @Context RoutingContext routing) {
        RUNNING.release();
        await().pollInSameThread().until(() -> routing.response().closed());
        return Response.status(status).entity("x".repeat(100_000)).build();
    }

    @GET
    @Path("missing")
    @RateLimited("guess")
    public void missing() {
        throw new NotFoundException();
    }

    @OPTIONS
    @Path("cors")
    @RateLimited("two")
    public void preflight() {}

    @GET
    @Path("nested")
    @RateLimited("two")
    public void nested() {
        try {
            weighed(11);
        } catch (RateLimitExceededException refused) {
            // The request goes on.
        }
    }

    @GET
    @Path("weighed")
    @RateLimited(value = "weighed", costFrom = "cost")
    public void weighed(@QueryParam("cost") int cost) {}
}
