package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.User;
import jakarta.ws.rs.core.SecurityContext;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What only the REST implementation knows, above all the user that an application's own filter has set. */
public interface RestLayer {
    /** Null if the request has none. The request scope is active. */
    @Nullable
    SecurityContext securityContext();

    /** Has the exception mappers answer a request that has not reached them; false if that cannot be done. */
    default boolean map(HttpCallContext context, RateLimitExceededException refused) {
        return false;
    }

    /** For an implementation that sets status and headers only as they go out: whether it needs ours added. */
    default @Nullable BooleanSupplier lacksRetryAfter() {
        return null;
    }

    /** Null for the framework's own security context, which may block to authenticate. */
    default @Nullable User userSetByFilter() {
        SecurityContext context = securityContext();
        return context == null || context.getClass().getName().startsWith("io.quarkus.resteasy.")
                ? null
                : new User(context.getUserPrincipal(), context::isUserInRole, name -> null);
    }
}
