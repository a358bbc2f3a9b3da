package dev.ratelimit.runtime.config;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Collects what is wrong with the configuration, so that one failed start tells all of it. */
final class Problems {

    private static final int MAX_SHOWN_LENGTH = 120;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final Set<String> lines = new TreeSet<>();
    private final Set<String> properties = new TreeSet<>();

    /**
     * Adds a problem.
     *
     * @param subject the property and its value as the user wrote them
     */
    void add(String property, String subject, String causeAndCure) {
        properties.add(property);
        String continued = Character.toLowerCase(causeAndCure.charAt(0)) + causeAndCure.substring(1);
        lines.add(INVISIBLE.matcher(subject + ": " + continued).replaceAll("?"));
    }

    static String shortened(String text) {
        return text.length() <= MAX_SHOWN_LENGTH ? text : text.substring(0, MAX_SHOWN_LENGTH) + "...";
    }

    void throwIfAny() {
        if (!lines.isEmpty()) {
            String count = lines.size() == 1 ? "a problem" : lines.size() + " problems";
            throw new ConfigurationException(
                    "The rate limit configuration has " + count + ":\n  - " + String.join("\n  - ", lines), properties);
        }
    }
}
