package dev.ratelimit.runtime.policy;

import java.util.regex.Pattern;

/** What a policy may be called. A valid name needs no escaping in an HTTP header or in JSON. */
public final class PolicyNames {

    /** The rule as a sentence, for messages. */
    public static final String RULE = "A policy's name is up to 64 lower-case letters, digits, dashes and underscores.";

    private static final int MAX_LENGTH = 64;
    private static final Pattern VALID = Pattern.compile("[a-z0-9][a-z0-9_-]*");

    private PolicyNames() {}

    public static boolean isValid(String name) {
        return name.length() <= MAX_LENGTH && VALID.matcher(name).matches();
    }

    /** The full name of a policy's property, such as {@code quarkus.rate-limit.policies.api.per-key}. */
    public static String property(String policy, String leaf) {
        return "quarkus.rate-limit.policies." + policy + "." + leaf;
    }
}
