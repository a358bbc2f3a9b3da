package dev.ratelimit.runtime.caller;

import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.Json;
import java.security.Principal;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

    /** An array of one value counts as that value. */
    @Nullable
    String claim(String name) {
        Object value = rawClaim(name);
        List<String> values = texts(value);
        return value == null || values.isEmpty()
                ? null
                : values.size() == 1 ? values.get(0) : value instanceof Object[] ? values.toString() : value.toString();
    }

    /** The elements of a claim that is an array, or else its one value. */
    List<String> claimValues(String name) {
        return texts(rawClaim(name));
    }

    private @Nullable Object rawClaim(String name) {
        return principal instanceof JsonWebToken token ? token.getClaim(name) : attributes.apply(name);
    }

    private static List<String> texts(@Nullable Object value) {
        Stream<?> all = value instanceof Collection<?> many
                ? many.stream()
                : value instanceof Object[] array ? Stream.of(array) : Stream.ofNullable(value);
        return all.filter(Objects::nonNull).map(User::text).toList();
    }

    /** A JSON library's string prints itself with quotes. */
    private static String text(Object value) {
        String text = value.toString();
        return value instanceof String || !text.matches("(?s)\".*\"")
                ? text
                : Json.decodeValue(text).toString();
    }
}
