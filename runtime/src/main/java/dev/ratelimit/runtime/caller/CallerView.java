package dev.ratelimit.runtime.caller;

import dev.ratelimit.Caller;
import dev.ratelimit.runtime.caller.address.Address;
import io.vertx.ext.web.RoutingContext;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A call as the application's resolvers see it. The caller is named only once the key is known. */
record CallerView(
        String policy, Origin origin, User who, @Nullable ResolvedCaller named) implements Caller {

    @Override
    public Optional<Principal> user() {
        return Optional.ofNullable(who.principal());
    }

    @Override
    public boolean hasRole(String role) {
        return who.roles().test(role);
    }

    @Override
    public Optional<String> address() {
        return Optional.ofNullable(origin.address()).map(Address::toString);
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(named == null ? null : named.first());
    }

    @Override
    public List<String> keys() {
        return named == null ? List.of() : named.keys();
    }

    @Override
    public Optional<RoutingContext> request() {
        return Optional.ofNullable(origin.request());
    }
}
