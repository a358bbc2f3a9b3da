package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.policy.KeySource;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.SecurityContext;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What only the REST implementation knows, above all the user that an application's own filter has set. */
public interface RestLayer {
    /** Implementations differ in which of several values they take, and in how they decode it. A key must be the one that the method sees. */
    interface Parameters {
        /** The query parameter, cookie or path parameter; null if there is none. */
        @Nullable
        String read(KeySource source);

        /** Both implementations take the last of a name, each with its own parser. */
        static @Nullable String lastCookie(RoutingContext routing, String name, Function<String, List<Cookie>> parser) {
            return routing.request().headers().getAll("Cookie").stream()
                    .flatMap(header -> parser.apply(header).stream())
                    .filter(cookie -> name.equals(cookie.getName()))
                    .reduce((earlier, later) -> later)
                    .map(Cookie::getValue)
                    .orElse(null);
        }
    }

    /** @param inScope whether the request scope is active. Without it, there are no path parameters */
    Parameters parameters(RoutingContext routing, boolean inScope);

    /** Whether the current request is for this implementation. The request scope is active. */
    boolean isServing();

    /** Null if the request has none. The request scope is active. */
    @Nullable
    SecurityContext securityContext();

    /** Has the exception mappers answer a request that has not reached them; false if that cannot be done. */
    default boolean map(RoutingContext routing, RateLimitExceededException refused) {
        return false;
    }

    /**
     * For an implementation that sets the current request's status and headers only as they go out. Vert.x calls its handler for that after
     * any that is added now, so this action does the work in its place. The request scope is active.
     */
    default Runnable finishHead() {
        return () -> {};
    }

    /** Null for the framework's own security context, which may block to authenticate. */
    default @Nullable User userSetByFilter() {
        SecurityContext context = securityContext();
        return context == null || context.getClass().getName().startsWith("io.quarkus.resteasy.")
                ? null
                : new User(context.getUserPrincipal(), context::isUserInRole, name -> null);
    }
}
