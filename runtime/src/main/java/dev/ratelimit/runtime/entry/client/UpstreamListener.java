package dev.ratelimit.runtime.entry.client;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.PolicyAnnotation;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import io.quarkus.arc.Arc;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.client.ClientResponseFilter;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;

/** Gives each REST client the filter for {@code follow-upstream}. Only a REST client's extension loads this service. */
public class UpstreamListener implements RestClientListener {
    private static final String METHOD = "org.eclipse.microprofile.rest.client.invokedMethod";
    private static final String ARGUMENTS = "io.quarkus.rest.client.invokedMethodParameters";

    /** Response filters with a higher number run first. Those that follow may throw. */
    private static final int FIRST = Integer.MAX_VALUE;

    @Override
    public void onNewClient(Class<?> client, RestClientBuilder builder) {
        builder.register(new Filter(client), FIRST);
    }

    private record Filter(Class<?> client) implements ClientResponseFilter {
        @Override
        public void filter(ClientRequestContext request, ClientResponseContext response) {
            Engine engine = Arc.container() == null
                    ? null
                    : Arc.container().instance(Engine.class).get();
            LimitedMethod limited = engine != null && request.getProperty(METHOD) instanceof Method method
                    ? engine.methods().find(client, method)
                    : null;
            if (engine == null || limited == null) {
                return;
            }
            for (PolicyAnnotation annotation : limited.annotations()) {
                if (annotation.policy().followsUpstream() && annotation.policy().isActive()) {
                    Duration pause = UpstreamPause.of(response.getStatus(), response::getHeaderString, Instant.now());
                    if (!pause.isZero()) {
                        pause(
                                engine,
                                annotation,
                                request,
                                new Op.Pause(engine.clock().nanos() + pause.toNanos()));
                    }
                }
            }
        }

        /** If the store fails, the upstream's next answer asks again. */
        private static void pause(
                Engine engine, PolicyAnnotation annotation, ClientRequestContext request, Op.Pause pause) {
            Policy policy = annotation.policy();
            BiConsumer<BucketKey, Limits> send = (key, limits) -> {
                if (limits.hasBucket()) {
                    engine.storage()
                            .buckets()
                            .apply(policy.bucket(key, limits, engine.clock()), pause, InProgress.NONE);
                }
            };
            if (policy.globalLimits().hasBucket()) {
                send.accept(policy.globalKey(), policy.globalLimits());
            } else if (request.getProperty(ARGUMENTS) instanceof List<?> arguments) {
                engine.callers()
                        .resolve(policy, annotation.request(arguments.toArray()).hints(), Origin.NOWHERE)
                        .thenAccept(caller -> send.accept(caller.bucket(), caller.limits()));
            }
        }
    }
}
