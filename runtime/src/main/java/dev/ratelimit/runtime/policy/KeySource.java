package dev.ratelimit.runtime.policy;

import java.text.Normalizer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One part of a caller's key.
 *
 * @param name the header (in lower case), parameter, cookie, claim or bean; empty for the other kinds
 */
public record KeySource(Kind kind, String name) {
    /** Normalizing is slow on long text, and a name is not this long. Longer keys count by their beginning. */
    private static final int MAX_NORMALIZED = 1024;

    public enum Kind {
        USER_OR_IP,
        USER,
        IP,
        BASIC_USER,
        HEADER,
        QUERY,
        COOKIE,
        PATH,
        CLAIM,
        ARGUMENT,
        BEAN
    }

    public String written() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', '-') + (name.isEmpty() ? "" : ":" + name);
    }

    /** Whether the web framework decides which value of the request this is. */
    public boolean isParameter() {
        return kind == Kind.QUERY || kind == Kind.COOKIE || kind == Kind.PATH;
    }

    /** Whether a value names somebody whom the application knows. Anybody can make up a header or a parameter. */
    public boolean namesUser() {
        return !isParameter() && kind != Kind.HEADER && kind != Kind.BASIC_USER;
    }

    public boolean holdsCredentials() {
        return kind == Kind.HEADER && (name.equals("authorization") || name.equals("proxy-authorization"));
    }

    /** Brings a value from this source to the form in which keys are compared. Null if there is nothing to the value. */
    public @Nullable String clean(@Nullable String value, boolean normalize) {
        if (value == null) {
            return null;
        }
        String text = holdsCredentials() ? Credentials.usualSpelling(value) : value;
        if (normalize) {
            text = normalized(text.strip());
        }
        return text.isBlank() ? null : text;
    }

    private static String normalized(String text) {
        return Normalizer.normalize(text.substring(0, Math.min(text.length(), MAX_NORMALIZED)), Normalizer.Form.NFKC)
                .strip()
                .toLowerCase(Locale.ROOT)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }
}
