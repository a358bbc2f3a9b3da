package dev.ratelimit.runtime.entry.api;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CurrentScope;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.security.Principal;

/** The injectable {@link RateLimitAdmin}, which acts in the name of the current user. Using it turns administration on. */
@Singleton
public class AdminProducer {
    @Produces
    @Singleton
    RateLimitAdmin admin(Engine engine, CurrentScope scopes) {
        engine.administration().countCalls();
        return engine.administration().operator(() -> {
            Principal user = scopes.get().origin().user().join().principal();
            return user == null ? "the application" : user.getName();
        });
    }
}
