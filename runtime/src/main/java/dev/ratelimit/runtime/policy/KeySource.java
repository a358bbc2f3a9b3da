package dev.ratelimit.runtime.policy;

import java.util.Locale;

/**
 * One part of a caller's key.
 *
 * @param name the header (in lower case), parameter, cookie, claim or bean; empty for the other kinds
 */
public record KeySource(Kind kind, String name) {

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
}
