package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.policy.KeySource;
import java.util.List;
import java.util.Locale;

/** Reads what a policy's key is made of, and what happens when a part is missing. */
final class KeyReader {
    private enum OnMissingKey {
        ADDRESS,
        REJECT
    }

    private KeyReader() {}

    static List<KeySource> sources(Section policy, Property paths) {
        Property key = policy.property("key").notEmpty("Write a source such as user-or-ip, or remove the property.");
        List<KeySource> sources = key.list(KeyReader::keySource);
        if (paths.isSet()
                && sources.stream()
                        .anyMatch(source ->
                                source.kind() == KeySource.Kind.ARGUMENT || source.kind() == KeySource.Kind.PATH)) {
            key.reject(
                    "A policy with paths runs before there are arguments or path parameters. Choose another key, or remove "
                            + paths.name() + " and annotate the method.");
        }
        return sources;
    }

    static boolean rejectsMissing(Section policy) {
        return policy.property("on-missing-key").value(text -> Values.choice(OnMissingKey.class, text))
                == OnMissingKey.REJECT;
    }

    private static KeySource keySource(String text) {
        Tagged tagged = Tagged.of(text);
        KeySource.Kind kind = Values.constant(KeySource.Kind.class, tagged.tag())
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                text.matches("[0-9].*/.*")
                                        ? "This is a limit, but the property says who the caller is. Did you mean per-key?"
                                        : "This is not a key source. Write user-or-ip, user, ip, basic-user, header:<name>,"
                                                + " query:<name>, cookie:<name>, path:<name>, claim:<name>, argument or bean:<identifier>."));
        return switch (kind) {
            case HEADER ->
                new KeySource(kind, Values.headerName(tagged.requireName()).toLowerCase(Locale.ROOT));
            case PATH -> new KeySource(kind, tagged.requireName().replaceAll("^\\{|}$", ""));
            case QUERY, COOKIE, CLAIM, BEAN -> new KeySource(kind, tagged.requireName());
            case USER_OR_IP, USER, IP, BASIC_USER, ARGUMENT -> {
                if (!tagged.name().isEmpty()) {
                    throw new IllegalArgumentException("This source takes no name. Write just " + tagged.tag()
                            + (kind == KeySource.Kind.ARGUMENT
                                    ? ", and name the parameter in the annotation's keyFrom."
                                    : "."));
                }
                yield new KeySource(kind, "");
            }
        };
    }
}
