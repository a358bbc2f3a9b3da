package dev.ratelimit.runtime.entry.classic;

import dev.ratelimit.runtime.http.RestLayer;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.SecurityContext;
import org.jboss.resteasy.core.ResteasyContext;
import org.jspecify.annotations.Nullable;

/** Reads the security context that a RESTEasy Classic filter has set. */
@Singleton
public class ClassicLayer implements RestLayer {

    @Override
    public @Nullable SecurityContext securityContext() {
        return ResteasyContext.getContextData(SecurityContext.class);
    }
}
