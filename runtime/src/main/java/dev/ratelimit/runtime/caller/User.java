package dev.ratelimit.runtime.caller;

import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Uni;
import java.security.Principal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/**
 * A user, whichever framework knows it.
 *
 * @param principal null if anonymous
 * @param attributes of the identity, which stand in for claims where there is no token
 */
public record User(
        @Nullable Principal principal, Predicate<String> roles, Function<String, @Nullable Object> attributes) {

    /** Anonymous too, because the credentials were wrong. */
    public static final User REJECTED = new User(null, role -> false, name -> null);

    public static final User ANONYMOUS = new User(null, role -> false, name -> null);

    public static User of(@Nullable SecurityIdentity identity) {
        return identity == null || identity.isAnonymous()
                ? ANONYMOUS
                : new User(identity.getPrincipal(), identity::hasRole, identity::getAttribute);
    }

    /** The user of an identity that may still have to be authenticated. */
    public static CompletableFuture<User> of(Uni<SecurityIdentity> deferred) {
        CompletableFuture<User> user = new CompletableFuture<>();
        deferred.subscribe().with(identity -> user.complete(of(identity)), failure -> user.complete(REJECTED));
        return user;
    }

    @Nullable
    String name() {
        return principal == null ? null : principal.getName();
    }

    @Nullable
    String claim(String name) {
        Object value = principal instanceof JsonWebToken token ? token.getClaim(name) : attributes.apply(name);
        return value == null ? null : value.toString();
    }
}
