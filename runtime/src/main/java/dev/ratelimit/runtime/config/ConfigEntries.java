package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigValue;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Gathers everything under our prefix by its {@link Schema} path, and reports the names that the schema lacks. */
final class ConfigEntries {

    /** Our prefix and its near misses, such as {@code quarkus.ratelimit}. */
    private static final Pattern OURS = Pattern.compile("(?is)quarkus[._-]rate[._-]?limits?(?:[._-](.*))?");

    private final SmallRyeConfig config;
    private final Problems problems;
    private final EnvNames env;
    private final Map<List<String>, List<ConfigEntry>> byPath = new HashMap<>();

    private ConfigEntries(SmallRyeConfig config, Problems problems) {
        this.config = config;
        this.problems = problems;
        Set<String> names = new TreeSet<>();
        config.getPropertyNames().forEach(names::add);
        this.env = new EnvNames(names);
    }

    static Map<List<String>, List<ConfigEntry>> gather(SmallRyeConfig config, Problems problems) {
        ConfigEntries entries = new ConfigEntries(config, problems);
        entries.env.restored().forEach(entries::add);
        return entries.byPath;
    }

    private void add(String name) {
        Matcher ours = OURS.matcher(name);
        if (!ours.matches() || name.contains(Schema.ANY)) {
            return;
        }
        ConfigValue value = config.getConfigValue(name);
        boolean fromEnv = Objects.toString(value.getSourceName(), "").startsWith(EnvConfigSource.NAME);
        if (value.getSourceName() == null || (fromEnv && EnvNames.isVariable(name))) {
            // Not set in this profile, or a variable, which is listed again under its property's name.
            return;
        }
        ConfigEntry entry = entry(name, fromEnv ? env.variableOf(name).orElse(name) : name, value);
        if (Schema.declares(name)) {
            Optional<ConfigEntry> meant = EnvNames.isServiceLink(entry.label(), entry.value()) && name.endsWith(".port")
                    ? beneathTheEnvironment(name)
                    : Optional.of(entry);
            meant.ifPresent(found -> byPath.computeIfAbsent(path(name), path -> new ArrayList<>())
                    .add(found));
        } else if (!EnvNames.isServiceLink(entry.label(), entry.value())) {
            List<String> written = Schema.segments(Objects.toString(ours.group(1), ""));
            problems.add(name, entry.toString(), "There is no such property. " + Spelling.cure(written, fromEnv));
        }
    }

    /** Plans are named in any letter case. */
    private static List<String> path(String name) {
        List<String> path = new ArrayList<>(Schema.path(name));
        if (path.size() == 4 && path.get(2).equals("plans")) {
            path.set(3, path.get(3).toLowerCase(Locale.ROOT));
        }
        return path;
    }

    private ConfigEntry entry(String name, String label, ConfigValue value) {
        String index = name.substring(Schema.unindexed(name).length());
        List<String> profiles = config.getProfiles();
        int profileRank = value.getProfile() == null ? 0 : profiles.size() - profiles.indexOf(value.getProfile());
        return new ConfigEntry(
                label,
                index.isEmpty() ? ConfigEntry.NOT_INDEXED : Integer.parseInt(index.substring(1, index.length() - 1)),
                Objects.toString(value.getValue(), Objects.toString(value.getRawValue(), "")),
                value.getValue() != null,
                ((long) value.getSourceOrdinal() << Integer.SIZE) + profileRank);
    }

    /** The value that a Service called {@code quarkus-rate-limit-cluster} hides with its own {@code _PORT} variable. */
    private Optional<ConfigEntry> beneathTheEnvironment(String name) {
        List<String> spellings = Stream.concat(
                        config.getProfiles().stream().map(profile -> "%" + profile + "." + name), Stream.of(name))
                .toList();
        for (ConfigSource source : config.getConfigSources()) {
            for (String spelling : spellings) {
                String value = source.getValue(spelling);
                if (value != null && !(source instanceof EnvConfigSource)) {
                    return Optional.of(new ConfigEntry(name, ConfigEntry.NOT_INDEXED, value, true, 0));
                }
            }
        }
        return Optional.empty();
    }
}
