package dev.ratelimit.manual;

import dev.ratelimit.Caller;
import dev.ratelimit.KeyResolver;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

@ApplicationScoped
@Identifier("api-keys")
public class ApiKeys implements KeyResolver {
    // Replace this with your own lookup. It must not block.
    private static final Map<String, String> CUSTOMERS = Map.of("demo-key-1", "acme", "demo-key-2", "globex");

    @Override
    public Uni<String> key(Caller caller) {
        String customer = caller.request()
                .map(routing -> routing.request().getHeader("X-API-Key"))
                .map(CUSTOMERS::get)
                .orElse(null);
        return Uni.createFrom().item(customer);
    }
}
