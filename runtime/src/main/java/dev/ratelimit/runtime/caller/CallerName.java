package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How an operator sees a caller: by the first part of the key, and by the address where the key has one.
 *
 * @param source of that first part
 * @param fromCode whether code gave the key, which then need not be a user's name
 * @param hasMoreParts whether the key has parts that are not shown
 */
public record CallerName(
        BucketKey bucket,
        KeySource source,
        boolean fromCode,
        boolean hasMoreParts,
        @Nullable String text,
        @Nullable Address address) {
    public static final String MASK = "****";

    private static final int MAX_LENGTH = 100;
    private static final int SHOWN_OF_A_SECRET = 4;
    private static final int SHORTEST_SECRET_TO_HINT_AT = 16;

    public static CallerName of(List<KeySource> sources, boolean fromCode, ResolvedCaller caller) {
        String text = caller.first();
        return new CallerName(
                caller.bucket(),
                sources.get(0),
                fromCode,
                caller.values().stream().skip(1).anyMatch(Objects::nonNull),
                text == null ? null : shortened(text),
                caller.address());
    }

    public static String idOf(BucketKey bucket) {
        return HexFormat.of().formatHex(bucket.toBytes());
    }

    public static BucketKey bucketOf(String id) {
        return BucketKey.of(HexFormat.of().parseHex(id));
    }

    /** Keeps the end too, by which a masked key is known. */
    public static String shortened(String text) {
        return text.length() <= MAX_LENGTH
                ? text
                : text.substring(0, MAX_LENGTH - SHOWN_OF_A_SECRET - 1) + "…" + end(text);
    }

    /** The start of the id tells callers apart whose names may not. */
    public String shown() {
        String id = " " + shortId(idOf(bucket));
        String name = name();
        return hasMoreParts && !name.contains(id) ? name + id : name;
    }

    private String name() {
        if (text == null) {
            return address == null ? "no key" : address.toString();
        }
        // Some APIs take their key as Basic's user name.
        String shown =
                switch (source.kind()) {
                    case USER_OR_IP -> fromCode ? masked("key", text) : text;
                    case USER, IP, CLAIM -> text;
                    case BASIC_USER, HEADER, QUERY, COOKIE, PATH, ARGUMENT, BEAN -> masked(source.written(), text);
                };
        return address == null ? shown : shown + " at " + address;
    }

    /** A short key is told from others by the start of its id. */
    private String masked(String label, String secret) {
        return label + " " + MASK
                + (secret.length() < SHORTEST_SECRET_TO_HINT_AT ? " " + shortId(idOf(bucket)) : end(secret));
    }

    public static String shortId(String id) {
        return "#" + id.substring(0, 6);
    }

    private static String end(String text) {
        return text.substring(text.length() - SHOWN_OF_A_SECRET);
    }
}
