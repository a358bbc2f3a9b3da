package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.caller.User;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.SecurityContext;
import org.jboss.resteasy.core.ResteasyContext;
import org.jspecify.annotations.Nullable;

/** Reads the security context that a RESTEasy Classic filter has set. */
@Singleton
public class ClassicLayer implements HttpVisits.RestLayer {

    @Override
    public @Nullable User current() {
        return QuarkusRestLayer.userOf(ResteasyContext.getContextData(SecurityContext.class));
    }
}
