package dev.ratelimit.runtime.http;

import io.quarkus.runtime.annotations.RecordableConstructor;
import java.util.List;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/**
 * Puts a {@link RestCheck} at two places in a Quarkus REST endpoint's handler chain.
 *
 * @param filtersSetUser whether the application may set the user in a request filter, after the first place
 */
public record RestChecks(String siteId, boolean filtersSetUser) implements HandlerChainCustomizer {

    @RecordableConstructor
    public RestChecks {}

    @Override
    public List<ServerRestHandler> handlers(Phase phase, ResourceClass resource, ServerResourceMethod method) {
        return phase == Phase.AFTER_MATCH || phase == Phase.BEFORE_METHOD_INVOKE
                ? List.of(new RestCheck(siteId, phase == Phase.AFTER_MATCH, filtersSetUser))
                : List.of();
    }
}
