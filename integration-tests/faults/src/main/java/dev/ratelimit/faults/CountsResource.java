package dev.ratelimit.faults;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimiter;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Endpoints for the tests of counts that last, which configure the policies {@code quota}, {@code login} and {@code
 * visits}. Callers are numbered from 0, and a caller's key is their number.
 */
@Path("/counts")
public class CountsResource {

    private final RateLimiter limiter;
    private final RateLimitAdmin admin;

    CountsResource(RateLimiter limiter, RateLimitAdmin admin) {
        this.limiter = limiter;
        this.admin = admin;
    }

    @POST
    @Path("call")
    @NonBlocking
    public String call() {
        return "ok";
    }

    /** Every guess is wrong. */
    @GET
    @Path("login")
    @NonBlocking
    public Response login() {
        return Response.status(Response.Status.UNAUTHORIZED).build();
    }

    /** What each of the first callers has used of the quota, with commas between. */
    @GET
    @Path("used/{callers}")
    public String used(@PathParam("callers") int callers) {
        List<CompletableFuture<PlanUsage>> usages = IntStream.range(0, callers)
                .mapToObj(caller -> quota(caller).peekAll().subscribeAsCompletionStage())
                .toList();
        return usages.stream()
                .map(usage -> Uni.createFrom().completionStage(usage).await().indefinitely())
                .map(usage -> Long.toString(usage.limits().get(0).used()))
                .collect(Collectors.joining(","));
    }

    @POST
    @Path("reset/{caller}")
    public Uni<String> reset(@PathParam("caller") int caller) {
        return quota(caller).reset().replaceWith("ok");
    }

    /** Grants 5 under a fixed id, and takes 18 unless that was done before. */
    @POST
    @Path("sell/{caller}")
    public String sell(@PathParam("caller") String caller) {
        RateLimiter.Call sold = limiter.policy("sold").key(caller);
        sold.grantAndAwait(5, "order-1");
        if (sold.peekAllAndAwait().limits().get(1).used() == 0) {
            sold.cost(18).acquireAndAwait();
        }
        return "ok";
    }

    /** Repeats the grant first. */
    @GET
    @Path("bill/{caller}")
    public String bill(@PathParam("caller") String caller) {
        RateLimiter.Call sold = limiter.policy("sold").key(caller);
        long granted = sold.peekAllAndAwait().limits().get(1).granted();
        sold.grantAndAwait(5, "order-1");
        PlanUsage.OfLimit year = sold.peekAllAndAwait().limits().get(1);
        return "granted %d then %d, overage %d, at %s"
                .formatted(
                        granted,
                        year.granted(),
                        year.overage(),
                        requireNonNull(year.periodStart())
                                .atOffset(ZoneOffset.UTC)
                                .toLocalTime());
    }

    /** How many of the first callers are locked out of the login. */
    @GET
    @Path("locked-out/{callers}")
    public long lockedOut(@PathParam("callers") int callers) {
        return IntStream.range(0, callers)
                .filter(caller ->
                        admin.byKey("login", Integer.toString(caller)).lockout().isPresent())
                .count();
    }

    /** Takes a token for each of so many client addresses, and answers how many were admitted. */
    @POST
    @Path("flood/{first}/{count}")
    public Uni<Long> flood(@PathParam("first") int first, @PathParam("count") int count) {
        return Multi.createFrom()
                .range(first, first + count)
                .map(n -> "10." + ((n >> 16) & 255) + "." + ((n >> 8) & 255) + "." + (n & 255))
                .onItem()
                .transformToUni(
                        address -> limiter.policy("visits").address(address).acquire())
                .merge(256)
                .collect()
                .with(Collectors.counting());
    }

    private RateLimiter.Call quota(int caller) {
        return limiter.policy("quota").key(Integer.toString(caller));
    }
}
