package dev.ratelimit.runtime.policy;

import java.util.Locale;

/**
 * One part of a caller's key.
 *
 * @param name the header (in lower case), claim or bean; empty for the other kinds
 */
public record KeySource(Kind kind, String name) {

    public enum Kind {
        USER_OR_IP,
        USER,
        IP,
        BASIC_USER,
        HEADER,
        CLAIM,
        ARGUMENT,
        BEAN
    }

    public String written() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', '-') + (name.isEmpty() ? "" : ":" + name);
    }
}
