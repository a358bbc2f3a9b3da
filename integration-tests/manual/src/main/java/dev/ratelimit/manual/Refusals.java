package dev.ratelimit.manual;

import dev.ratelimit.Lockout;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.ws.rs.core.Response;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

public class Refusals {
    private static final Logger LOG = Logger.getLogger(Refusals.class);

    @ServerExceptionMapper
    public Response refused(RateLimitExceededException e) {
        return Response.status(e.refusal().status())
                .entity("Slow down: " + e.refusal().policy())
                .build();
    }

    void lockedOut(@ObservesAsync Lockout lockout) {}

    void refused(@ObservesAsync Refusal refusal) {
        LOG.debugf("Refused by %s", refusal.policy());
    }
}
