package dev.ratelimit.runtime.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.impl.HttpUtils;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The ways in which a request's path may be read. Routers differ over dots, escapes and matrix parameters, and over the
 * order in which they undo them, so a rule applies if it matches any of the readings.
 */
final class PathSpellings {

    private static final Pattern UNUSUAL = Pattern.compile("[%;]|/[/.]");
    private static final Pattern MATRIX = Pattern.compile(";[^/]*");
    private static final Pattern SLASHES = Pattern.compile("/{2,}");
    private static final Pattern LONE_PERCENT = Pattern.compile("%(?![0-9a-fA-F]{2})");

    private PathSpellings() {}

    /** None ends with a slash, so the root is empty. */
    static Set<String> of(String raw, String normalized) {
        if (raw.equals(normalized) && !UNUSUAL.matcher(raw).find()) {
            return Set.of(trim(raw));
        }
        Set<String> spellings = new HashSet<>();
        for (String path : List.of(raw, normalized)) {
            String plain = withoutMatrix(path);
            for (String reading : List.of(plain, decode(plain), withoutMatrix(decode(path)))) {
                String collapsed = SLASHES.matcher(reading).replaceAll("/");
                spellings.add(trim(collapsed));
                spellings.add(trim(HttpUtils.removeDots(collapsed)));
            }
        }
        return spellings;
    }

    static String trim(String path) {
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    private static String withoutMatrix(String path) {
        return MATRIX.matcher(path).replaceAll("");
    }

    /** The decoder is for queries, where a plus is a space and a lone percent sign an error. */
    private static String decode(String path) {
        return QueryStringDecoder.decodeComponent(
                LONE_PERCENT.matcher(path).replaceAll("%25").replace("+", "%2B"));
    }
}
