package dev.ratelimit.runtime.entry.classic;

import dev.ratelimit.runtime.http.RestLayer;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import java.util.Objects;
import org.jboss.resteasy.core.ResteasyContext;
import org.jboss.resteasy.specimpl.ResteasyUriInfo;
import org.jboss.resteasy.util.CookieParser;
import org.jspecify.annotations.Nullable;

/** What RESTEasy Classic knows of a request: its parameters, and the security context that a filter has set. */
@Singleton
public class ClassicLayer implements RestLayer {

    @Override
    public @Nullable SecurityContext securityContext() {
        return ResteasyContext.getContextData(SecurityContext.class);
    }

    @Override
    public Parameters parameters(RoutingContext routing, boolean inScope) {
        return new ClassicParameters(routing, inScope ? ResteasyContext.getContextData(UriInfo.class) : null);
    }

    @Override
    public boolean isServing() {
        return ResteasyContext.getContextData(UriInfo.class) != null;
    }

    private record ClassicParameters(
            RoutingContext routing, @Nullable UriInfo matched) implements Parameters {
        @Override
        public @Nullable String query(String name) {
            UriInfo uri = matched != null
                    ? matched
                    : new ResteasyUriInfo(
                            "http://localhost/?"
                                    + Objects.toString(routing.request().query(), ""),
                            "/");
            return uri.getQueryParameters().getFirst(name);
        }

        @Override
        public @Nullable String cookie(String name) {
            return Parameters.lastCookie(routing, name, CookieParser::parseCookies);
        }

        @Override
        public @Nullable String path(String name) {
            List<String> values =
                    matched == null ? null : matched.getPathParameters().get(name);
            return values == null ? null : values.get(values.size() - 1);
        }
    }
}
