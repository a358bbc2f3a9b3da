package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class PropertiesTest {

    /** Quarkus generates this from an extension's configuration mappings. */
    private static final String MODEL = "META-INF/quarkus-config-doc/quarkus-config-model.json";

    @Test
    void everyPropertyOfTheReleaseStillExists() throws IOException {
        Set<String> current = properties();
        Files.write(Path.of("target/properties.txt"), current);

        List<String> released = Files.readAllLines(Path.of("release/properties.txt"));
        assertThat(IntendedBreaks.read().problems(IntendedBreaks.Kind.PROPERTY, released, current))
                .as("the properties; see 'Checks against the last release' in docs/internals/formats.md")
                .isEmpty();
    }

    /** A name that the user chooses, such as a policy's, is written as a star. */
    private static Set<String> properties() throws IOException {
        Set<String> names = new TreeSet<>();
        for (URL model : Collections.list(PropertiesTest.class.getClassLoader().getResources(MODEL))) {
            try (InputStream json = model.openStream()) {
                new ObjectMapper()
                        .readTree(json).findValuesAsText("property").stream()
                                .filter(name -> name.startsWith("quarkus.rate-limit."))
                                .forEach(name -> names.add(name.replaceAll("\"[^\"]*\"", "*")));
            }
        }
        return names;
    }
}
