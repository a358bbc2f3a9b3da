package dev.ratelimit.deployment;

import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.PropertiesConfigSource;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * Makes the Infinispan client that {@code remote.client} names known to the build. Its extension prepares a named client
 * only if code injects it or it has a build-time property, so this gives it one, with the value that it has anyway.
 */
public final class NamedClient implements ConfigSourceFactory {

    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
        ConfigValue client = context.getValue("quarkus.rate-limit.remote.client");
        String name = client == null ? "" : client.getValueOrDefault("").strip();
        if (!name.matches("[\\w-]+") || name.equalsIgnoreCase("default")) {
            return List.of();
        }
        return List.of(new PropertiesConfigSource(
                Map.of(
                        "quarkus.infinispan-client." + name + ".transport-factory",
                        "io.quarkus.infinispan.client.runtime.QuarkusTransportFactory"),
                "rate-limit",
                Integer.MIN_VALUE + 100));
    }
}
