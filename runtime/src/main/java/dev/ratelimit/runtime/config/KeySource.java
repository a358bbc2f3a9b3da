package dev.ratelimit.runtime.config;

import java.util.Locale;

/**
 * One part of a caller's key.
 *
 * @param name of the header, claim or bean; otherwise empty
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

    static KeySource parse(String text) {
        String[] parts = text.split(":", 2);
        Kind kind = Values.choice(Kind.class, parts[0]);
        String name = parts.length == 2 ? parts[1].strip() : "";
        boolean named = kind == Kind.HEADER || kind == Kind.CLAIM || kind == Kind.BEAN;
        if (named == name.isEmpty()) {
            throw new IllegalArgumentException(
                    "write " + Values.written(kind) + (named ? ":<name>" : " without a name"));
        }
        return new KeySource(kind, kind == Kind.HEADER ? Values.token(name).toLowerCase(Locale.ROOT) : name);
    }
}
