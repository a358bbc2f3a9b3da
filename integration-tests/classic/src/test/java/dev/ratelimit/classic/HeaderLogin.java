package dev.ratelimit.classic;

import jakarta.inject.Inject;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.ext.Provider;
import java.security.Principal;

/** An application's own way of logging in, which Quarkus's security knows nothing of. */
@Provider
public class HeaderLogin implements ContainerRequestFilter {

    static final String HEADER = "X-User";

    @Inject
    Visitor visitor;

    @Override
    public void filter(ContainerRequestContext request) {
        String name = request.getHeaderString(HEADER);
        if (name != null) {
            visitor.name(name);
            request.setSecurityContext(new Login(name));
        }
    }

    private record Login(String name) implements SecurityContext {
        @Override
        public Principal getUserPrincipal() {
            return () -> name;
        }

        @Override
        public boolean isUserInRole(String role) {
            return false;
        }

        @Override
        public boolean isSecure() {
            return false;
        }

        @Override
        public String getAuthenticationScheme() {
            return HEADER;
        }
    }
}
