package dev.ratelimit.runtime.entry.client;

import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How long an upstream's answer asks its client to wait. What cannot be read asks for nothing. */
final class UpstreamPause {
    private static final Duration LONGEST = Duration.ofHours(1);
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,30}(?:\\.[0-9]{1,9})?");

    /** An item of the IETF's field, and the dictionary of its earlier drafts. */
    private static final Pattern NONE_LEFT = Pattern.compile("(?:;\\s*r|\\bremaining)=0(?![0-9])");

    private static final Pattern UNTIL_RESET = Pattern.compile("(?:;\\s*t|\\breset)=([0-9]+)");

    /** A reset that is larger is a time since 1970: in seconds, and from the next in milliseconds. */
    private static final double SECONDS_SINCE_1970 = 1e9;

    private static final double MILLIS_SINCE_1970 = 1e12;

    private final Function<String, @Nullable String> headers;

    /** By the upstream's clock, if it says. */
    private final Instant now;

    private UpstreamPause(Function<String, @Nullable String> headers, Instant ourNow) {
        this.headers = headers;
        this.now = Objects.requireNonNullElse(date("Date"), ourNow);
    }

    /** @param headers the values of a header, joined by commas */
    static Duration of(int status, Function<String, @Nullable String> headers, Instant now) {
        UpstreamPause answer = new UpstreamPause(headers, now);
        double seconds = status == 429 || status == 503 ? answer.retryAfter() : 0;
        if (seconds <= 0) {
            seconds = Math.max(
                    answer.ietfField(), Math.max(answer.olderFields("RateLimit-"), answer.olderFields("X-RateLimit-")));
        }
        return Duration.ofMillis((long) Math.ceil(1000 * Math.max(0, Math.min(seconds, (double) LONGEST.toSeconds()))));
    }

    private double retryAfter() {
        Instant date = date("Retry-After");
        return date == null
                ? number(header("Retry-After"))
                : (double) Duration.between(now, date).toMillis() / 1000;
    }

    private double ietfField() {
        String field = header("RateLimit").replaceAll("\"[^\"]*\"", "name");
        return Stream.of(field.contains("remaining=") ? new String[] {field} : field.split(",", -1))
                .filter(NONE_LEFT.asPredicate())
                .flatMap(item -> UNTIL_RESET.matcher(item).results())
                .mapToDouble(reset -> number(reset.group(1)))
                .max()
                .orElse(0);
    }

    private double olderFields(String prefix) {
        if (!header(prefix + "Remaining").equals("0")) {
            return 0;
        }
        double reset = number(header(prefix + "Reset"));
        reset = reset >= MILLIS_SINCE_1970 ? reset / 1000 : reset;
        return reset >= SECONDS_SINCE_1970 ? reset - (double) now.toEpochMilli() / 1000 : reset;
    }

    private static double number(String text) {
        return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : 0;
    }

    private @Nullable Instant date(String name) {
        try {
            return header(name).endsWith("GMT")
                    ? ZonedDateTime.parse(header(name), DateTimeFormatter.RFC_1123_DATE_TIME)
                            .toInstant()
                    : null;
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    private String header(String name) {
        return Objects.requireNonNullElse(headers.apply(name), "").strip();
    }
}
