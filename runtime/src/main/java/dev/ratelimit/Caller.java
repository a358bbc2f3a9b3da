package dev.ratelimit;

import io.vertx.ext.web.RoutingContext;
import java.security.Principal;
import java.util.List;
import java.util.Optional;

/** Who is calling, as a {@link KeyResolver} or {@link PlanResolver} sees it. Applications do not implement it. */
public interface Caller {

    /** The policy that asks. */
    String policy();

    /** The authenticated user. */
    Optional<Principal> user();

    boolean hasRole(String role);

    /** The client's IP address, behind any trusted proxies. */
    Optional<String> address();

    /** For a plan resolver, the value of the first source of the policy's {@code key}, unless it is missing. */
    Optional<String> key();

    /** For a plan resolver, every part of the key, in order. The address stands in for a part that is missing. */
    List<String> keys();

    /** The HTTP request, if there is one. */
    Optional<RoutingContext> request();
}
