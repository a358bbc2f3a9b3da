package dev.ratelimit.manual;

import dev.ratelimit.Caller;
import dev.ratelimit.KeyResolver;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
@Identifier("tenant")
public class Tenants implements KeyResolver {
    @Override
    public Uni<String> key(Caller caller) {
        return Uni.createFrom()
                .optional(caller.request().map(request -> request.queryParams().get("tenant")));
    }
}
