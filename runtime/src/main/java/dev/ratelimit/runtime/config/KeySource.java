package dev.ratelimit.runtime.config;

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

    static KeySource parse(String text) {
        Tagged tagged = Tagged.of(text);
        Kind kind = Values.constant(Kind.class, tagged.tag())
                .orElseThrow(() -> new IllegalArgumentException(
                        text.matches("[0-9].*/.*")
                                ? "This is a limit, but the property says who the caller is. Did you mean per-key?"
                                : "This is not a key source. Write user-or-ip, user, ip, basic-user, header:<name>,"
                                        + " claim:<name>, argument or bean:<identifier>."));
        return switch (kind) {
            case HEADER ->
                new KeySource(kind, Values.headerName(tagged.requireName()).toLowerCase(Locale.ROOT));
            case CLAIM, BEAN -> new KeySource(kind, tagged.requireName());
            case USER_OR_IP, USER, IP, BASIC_USER, ARGUMENT -> {
                if (!tagged.name().isEmpty()) {
                    throw new IllegalArgumentException("This source takes no name. Write just " + tagged.tag()
                            + (kind == Kind.ARGUMENT ? ", and name the parameter in the annotation's keyFrom." : "."));
                }
                yield new KeySource(kind, "");
            }
        };
    }
}
