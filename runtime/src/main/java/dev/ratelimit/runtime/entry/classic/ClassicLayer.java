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
        UriInfo matched = inScope ? ResteasyContext.getContextData(UriInfo.class) : null;
        return source -> switch (source.kind()) {
            case QUERY ->
                (matched != null ? matched : queryOf(routing))
                        .getQueryParameters()
                        .getFirst(source.name());
            case COOKIE -> Parameters.lastCookie(routing, source.name(), CookieParser::parseCookies);
            default -> matched == null ? null : last(matched.getPathParameters().get(source.name()));
        };
    }

    @Override
    public boolean isServing() {
        return ResteasyContext.getContextData(UriInfo.class) != null;
    }

    private static UriInfo queryOf(RoutingContext routing) {
        String query = Objects.toString(routing.request().query(), "");
        return new ResteasyUriInfo("http://localhost/?" + query, "/");
    }

    private static @Nullable String last(@Nullable List<String> values) {
        return values == null ? null : values.get(values.size() - 1);
    }
}
