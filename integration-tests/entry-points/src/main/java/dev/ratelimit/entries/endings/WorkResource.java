package dev.ratelimit.entries.endings;

import dev.ratelimit.Permit;
import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Refusal;
import io.quarkus.websockets.next.OpenConnections;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;

/** Lets a test end a call's work, and see what the call holds. */
@Path("work/{key}")
public class WorkResource {

    private final Work work;
    private final RateLimiter limiter;
    private final OpenConnections sockets;

    WorkResource(Work work, RateLimiter limiter, OpenConnections sockets) {
        this.work = work;
        this.limiter = limiter;
        this.sockets = sockets;
    }

    @GET
    @Path("finish/{result}")
    public void finish(String key, Work.Result result) {
        work.finish(key, result);
    }

    /** The next call with this key then waits for an hour. */
    @GET
    @Path("take-turn")
    public void takeTurn(String key) {
        limiter.policy("turns").key(key).acquireAndAwait().close();
    }

    @GET
    @Path("state")
    public String state(String key) {
        List<PlanUsage.OfLimit> calls =
                limiter.policy("calls").key(key).peekAllAndAwait().limits();
        return "%s tokens=%d slots=%d"
                .formatted(progress(key), calls.get(0).used(), calls.get(1).used());
    }

    @GET
    @Path("socket")
    public String socket(String key) {
        boolean open = sockets.stream()
                .anyMatch(socket -> key.equals(socket.handshakeRequest().header("X-Api-Key")));
        return open ? "open" : "closed";
    }

    /** One failure locks the key out. A call that has not been judged only holds the token. */
    @GET
    @Path("outcome")
    public String outcome(String key) {
        try (Permit probe = limiter.policy("failures").key(key).acquireAndAwait()) {
            probe.settle(0);
            return "no failure";
        } catch (RateLimitExceededException refused) {
            return refused.refusal().kind() == Refusal.Kind.LOCKOUT ? "failure" : "not judged";
        }
    }

    private String progress(String key) {
        if (work.hasStarted(key)) {
            return "started";
        }
        Duration untilTurn = limiter.policy("turns").key(key).peekAndAwait().untilRefilled();
        return untilTurn.compareTo(Duration.ofHours(1)) > 0 ? "queued" : "absent";
    }
}
