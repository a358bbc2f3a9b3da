package dev.ratelimit.entries.endings;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** Permits from code, which says that a call has succeeded by settling it at 0. */
@Path("endings/code")
public class CodeEndings {

    private final Work work;
    private final RateLimiter limiter;

    CodeEndings(Work work, RateLimiter limiter) {
        this.work = work;
        this.limiter = limiter;
    }

    @GET
    @Path("blocking/{key}")
    public String blocking(String key) {
        try (Permit permit = call(key).acquireAndAwait()) {
            String result = work.plain(key);
            permit.settle("failures", 0);
            return result;
        }
    }

    @GET
    @Path("uni/{key}")
    public Uni<String> uni(String key) {
        return call(key)
                .acquire()
                .chain(permit ->
                        work.uni(key).invoke(() -> permit.settle("failures", 0)).eventually(permit::close));
    }

    private RateLimiter.Call call(String key) {
        return limiter.policy("calls")
                .key(key)
                .and(limiter.policy("failures").key(key))
                .and(limiter.policy("turns").key(key));
    }
}
