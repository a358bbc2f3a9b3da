package dev.ratelimit.runtime.entry.rest;

import io.quarkus.runtime.annotations.RecordableConstructor;
import java.util.ArrayList;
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
public record RestChecks(String methodId, boolean filtersSetUser) implements HandlerChainCustomizer {

    @RecordableConstructor
    public RestChecks {}

    /**
     * The checks must follow security's, or callers who may not use an endpoint could drain its global bucket. Quarkus
     * REST gives customizers no order, so this one adds another to the end of the list that is being read.
     */
    @Override
    public List<ServerRestHandler> handlers(Phase phase, ResourceClass resource, ServerResourceMethod method) {
        List<HandlerChainCustomizer> customizers = new ArrayList<>(method.getHandlerChainCustomizers());
        if (!customizers.contains(new Last(this))) {
            customizers.add(new Last(this));
            method.setHandlerChainCustomizers(customizers);
        }
        return List.of();
    }

    private record Last(RestChecks checks) implements HandlerChainCustomizer {
        @Override
        public List<ServerRestHandler> handlers(Phase phase, ResourceClass resource, ServerResourceMethod method) {
            return phase == Phase.AFTER_MATCH || phase == Phase.BEFORE_METHOD_INVOKE
                    ? List.of(new RestCheck(checks.methodId, phase == Phase.AFTER_MATCH, checks.filtersSetUser))
                    : List.of();
        }
    }
}
