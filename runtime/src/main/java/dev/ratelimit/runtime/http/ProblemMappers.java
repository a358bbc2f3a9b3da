package dev.ratelimit.runtime.http;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.StoreUnavailableException;
import jakarta.annotation.Priority;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;

/** The exception mappers for both REST implementations. An application's own come first. */
public final class ProblemMappers {

    public static final int PRIORITY = Priorities.USER + 1000;

    private ProblemMappers() {}

    @Priority(PRIORITY)
    public static class RefusalMapper implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public Response toResponse(RateLimitExceededException refused) {
            return response(Problem.of(refused.refusal()));
        }
    }

    @Priority(PRIORITY)
    public static class InvalidCallMapper implements ExceptionMapper<InvalidCallException> {
        @Override
        public Response toResponse(InvalidCallException invalid) {
            return response(Problem.of(invalid));
        }
    }

    @Priority(PRIORITY)
    public static class StoreUnavailableMapper implements ExceptionMapper<StoreUnavailableException> {
        @Override
        public Response toResponse(StoreUnavailableException unavailable) {
            return response(Problem.STORE_UNAVAILABLE);
        }
    }

    private static Response response(Problem problem) {
        Response.ResponseBuilder response =
                Response.status(problem.status()).type(Problem.MEDIA_TYPE).entity(problem.json());
        if (problem.retryAfterSeconds() > 0) {
            response.header(QuotaFields.RETRY_AFTER.toString(), Long.toString(problem.retryAfterSeconds()));
        }
        return response.build();
    }
}
