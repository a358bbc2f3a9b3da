package dev.ratelimit.runtime.config;

import java.util.regex.Pattern;

/** Names of policies. A valid one can stand unescaped in a header, in JSON and in an environment variable. */
public final class PolicyNames {

    static final String PREFIX = "quarkus.rate-limit.";
    private static final Pattern VALID = Pattern.compile("[a-z0-9][a-z0-9_-]{0,63}");

    private PolicyNames() {}

    public static boolean isValid(String name) {
        return VALID.matcher(name).matches();
    }

    public static String property(String policy, String leaf) {
        return PREFIX + "policies." + policy + "." + leaf;
    }
}
