package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.source.yaml.YamlConfigSource;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** A real configuration in the prod profile. In the text, {@code ~} stands for the prefix. */
final class Sources {

    private final SmallRyeConfigBuilder builder = new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .addDiscoveredInterceptors()
            .withProfile("prod")
            .withMapping(RateLimitConfig.class)
            .withMappingIgnore("quarkus.**");

    Sources properties(String text) {
        builder.withSources(new PropertiesConfigSource(load(text.replace("~", "quarkus.rate-limit.")), "file", 250));
        return this;
    }

    Sources env(String text) {
        builder.withSources(new EnvConfigSource(load(text.replace("~", "QUARKUS_RATE_LIMIT_")), 300));
        return this;
    }

    Sources yaml(String text) {
        builder.withSources(new YamlConfigSource("yaml", text, 255));
        return this;
    }

    SmallRyeConfig config() {
        return builder.build();
    }

    Settings read() {
        return Settings.read(config());
    }

    ConfigurationException failure() {
        ConfigurationException failure = catchThrowableOfType(ConfigurationException.class, this::read);
        assertThat(failure).as("the failure to start").isNotNull();
        return failure;
    }

    private static Map<String, String> load(String text) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return properties.stringPropertyNames().stream()
                .collect(Collectors.toMap(name -> name, properties::getProperty));
    }
}
