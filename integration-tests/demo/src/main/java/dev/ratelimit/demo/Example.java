package dev.ratelimit.demo;

import dev.ratelimit.harness.Bound;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The example application. Bounds are read from its own configuration, so an edited limit shows in the next run. */
record Example(Path jar, Properties configuration) {

    private static final Pattern LIMIT = Pattern.compile("(\\d{1,6})/s (burst|queue) (\\d{1,9})");

    static Example in(Path module) throws IOException {
        Properties configuration = new Properties();
        try (Reader reader = Files.newBufferedReader(module.resolve("src/main/resources/application.properties"))) {
            configuration.load(reader);
        }
        return new Example(module.resolve("target/quarkus-app/quarkus-run.jar"), configuration);
    }

    Optional<Bound> perKey(Scene scene) {
        return bound(scene, "per-key");
    }

    Optional<Bound> global(Scene scene) {
        return bound(scene, "global");
    }

    private static String property(Scene scene, String kind) {
        return "quarkus.rate-limit.policies." + scene.policy() + "." + kind;
    }

    private Optional<Bound> bound(Scene scene, String kind) {
        String property = property(scene, kind);
        return Optional.ofNullable(configuration.getProperty(property)).map(value -> {
            Matcher limit = LIMIT.matcher(value.strip());
            if (!limit.matches()) {
                throw new IllegalArgumentException(property + "=" + value
                        + ": the demo can only check a limit written like 100/s burst 100 or 100/s queue 100");
            }
            // Calls leave a queue one by one, however many wait.
            long burst = limit.group(2).equals("queue") ? 1 : Long.parseLong(limit.group(3));
            return new Bound(Long.parseLong(limit.group(1)), burst);
        });
    }
}
