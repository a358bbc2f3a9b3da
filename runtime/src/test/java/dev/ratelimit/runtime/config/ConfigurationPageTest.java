package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ConfigurationPageTest {

    /** A row of a property table. A default that is a literal value stands alone in code font. */
    private static final Pattern ROW = Pattern.compile("\\| `([^`]+)` \\| ?(?:`([^`]+)` |[^|]*)\\|.*");

    @Test
    void listsExactlyTheMappingsPropertiesAndDefaults() throws IOException {
        Map<List<String>, String> documented = new HashMap<>();
        String heading = "";
        for (String line : Files.readAllLines(Path.of("../docs/reference/properties.md"))) {
            heading = line.startsWith("## ") ? line : heading;
            Matcher row = ROW.matcher(line);
            if (heading.endsWith(" properties") && row.matches()) {
                String name = (heading.contains("Policy") ? "policies.*." : "")
                        + row.group(1).replaceAll("<\\w+>", "*");
                documented.put(Schema.segments(name), Objects.toString(row.group(2), ""));
            }
        }
        assertThat(documented)
                .containsExactlyInAnyOrderEntriesOf(
                        Schema.patterns().stream().collect(Collectors.toMap(path -> path, Schema::defaultOf)));
    }
}
