package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.RateLimit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a line of limits: {@code <count>/<period> [burst <n or duration>] [queue <n or duration>], ...}. {@link
 * KindSyntax} reads the limits that are no rates. */
public final class LimitSyntax {

    private static final int MAX_LENGTH = 1000;
    private static final long MAX_REFILL_NANOS = TimeUnit.DAYS.toNanos(10 * 366);
    private static final int FLAGS = Pattern.CASE_INSENSITIVE;
    private static final Pattern OPTION = Pattern.compile("(?=burst|queue|nodelay|delay)(?<!no)", FLAGS);
    private static final Pattern NAME_AND_VALUE = Pattern.compile("(burst|queue) ?[=:]? ?(.*)", FLAGS);
    private static final Pattern RATE = Pattern.compile(
            "(" + Durations.NUMBER + ") ?(?:(?:reqs?|requests?|calls?|tokens?) ?)?(?:/|per|every|an? ) ?(.+)", FLAGS);
    private static final Pattern NGINX = Pattern.compile("[0-9] ?r ?/|delay", FLAGS);
    private static final Pattern WHOLE = Pattern.compile("[0-9][0-9_]*");
    private static final Pattern MULTIPLIER = Pattern.compile("[0-9.]+ ?(?:[kKMG]|(?<=\\.[0-9]{1,9} ?)m)");

    private LimitSyntax() {}

    /** @throws IllegalArgumentException with a message that says how to fix the text */
    public static Limits parse(String written) {
        if (written.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a line of limits has at most " + MAX_LENGTH + " characters");
        }
        String text = written.replaceAll("[\\s\\h]+", " ").strip();
        if (text.equalsIgnoreCase("unlimited")) {
            return Limits.UNLIMITED;
        }
        if (text.equalsIgnoreCase("blocked")) {
            return Limits.BLOCKED;
        }
        if (NGINX.matcher(text).find()) {
            throw new IllegalArgumentException("this is NGINX's form, whose burst is our queue."
                    + " For 1r/s burst=5 write '1/s queue 5'; with nodelay, '1/s burst 6'");
        }
        if (text.contains("#")) {
            throw new IllegalArgumentException("a comment cannot follow a value. Move it to a line of its own");
        }
        List<String> parts = Stream.of(text.split(",", -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
        if (parts.isEmpty() || parts.size() > Limits.MAX) {
            throw new IllegalArgumentException("write 1 to " + Limits.MAX + " limits, such as 10/s, or 'unlimited'");
        }
        if (parts.size() > 1 && parts.stream().anyMatch(WHOLE.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "a comma separates limits, so it cannot stand in a number. Write 1000 or 1_000, and 0.5 for a half");
        }
        List<Limit> limits = parts.stream().map(LimitSyntax::limit).toList();
        KindSyntax.checkEachOnce(limits);
        return Limits.of(limits, parts);
    }

    private static Limit limit(String text) {
        Limit otherKind = KindSyntax.read(text);
        if (otherKind != null) {
            return otherKind;
        }
        String[] pieces = OPTION.split(text, -1);
        RateLimit rate = rate(pieces[0].strip());
        Map<String, String> options = new HashMap<>();
        for (int i = 1; i < pieces.length; i++) {
            Matcher option = NAME_AND_VALUE.matcher(pieces[i].strip());
            if (!option.matches() || options.put(option.group(1).toLowerCase(Locale.ROOT), option.group(2)) != null) {
                throw new IllegalArgumentException("in '" + text + "', write burst and queue at most once each");
            }
        }
        String burst = options.get("burst");
        String queue = options.get("queue");
        long size = burst != null ? tokens("burst", burst, rate) : queue != null ? 1 : rate.burst();
        RateLimit limit = new RateLimit(rate.count(), rate.periodNanos(), size, 0, Limit.FOREVER);
        if (queue != null) {
            long places = tokens("queue", queue, rate);
            limit = WHOLE.matcher(queue).matches() ? limit.withQueue(places) : limit.withQueue(Durations.parse(queue));
        }
        if (limit.nanosToFall(Level.of(limit.burst() + limit.queue(), limit.periodNanos()), 0) > MAX_REFILL_NANOS) {
            throw new IllegalArgumentException("'" + text + "' would take over ten years to refill. Make it smaller");
        }
        return limit;
    }

    /** A fraction moves into the period, so that the arithmetic stays whole: 0.5/s is 1 in 2 s. */
    private static RateLimit rate(String text) {
        Matcher rate = RATE.matcher(text);
        if (!rate.matches()) {
            throw new IllegalArgumentException(
                    WHOLE.matcher(text).matches()
                            ? "'" + text + "' has no period. Write " + text + "/s or " + text + "/m"
                            : "'" + text + "' is not a limit. Write <count>/<period>, such as 10/s or 5/15m, with the"
                                    + " count in digits; 'unlimited' and 'blocked' stand alone");
        }
        if (rate.group(2).matches("(?i).*/.*|[a-z]+ .*")) {
            throw new IllegalArgumentException("'" + text
                    + "' goes on after its period. Only burst and queue may follow; write commas between limits");
        }
        BigDecimal count = Durations.number(rate.group(1)).stripTrailingZeros();
        Duration period = Durations.parse(rate.group(2));
        if (count.signum() == 0 || period.isZero()) {
            throw new IllegalArgumentException(
                    "'" + text + "' has a zero in it. To refuse everything, write 'blocked'");
        }
        BigInteger denominator = BigInteger.TEN.pow(Math.max(0, count.scale()));
        BigInteger numerator = count.multiply(new BigDecimal(denominator)).toBigIntegerExact();
        BigInteger common = numerator.gcd(denominator);
        BigInteger nanos = denominator.divide(common).multiply(BigInteger.valueOf(period.toNanos()));
        if (nanos.compareTo(BigInteger.valueOf(Durations.MAX.toNanos())) > 0) {
            throw new IllegalArgumentException(
                    "'" + text + "' takes over a year to reach a whole number. Write a whole count");
        }
        long whole = bounded("the count", numerator.divide(common));
        return RateLimit.of(
                whole,
                Duration.ofNanos(nanos.longValue()),
                count.setScale(0, RoundingMode.CEILING).longValue());
    }

    private static long tokens(String name, String value, RateLimit rate) {
        if (WHOLE.matcher(value).matches()) {
            return bounded(name, new BigInteger(value.replace("_", "")));
        }
        if (MULTIPLIER.matcher(value).matches()) {
            throw new IllegalArgumentException("'" + name + " " + value
                    + "' may be a number or a time. Write all the digits, such as 5_400_000, or a unit such as min");
        }
        if (value.isEmpty() || value.matches(Durations.NUMBER)) {
            throw new IllegalArgumentException(name + " needs a whole number or a duration, such as 50 or 5s");
        }
        return bounded(
                name,
                BigInteger.valueOf(
                        rate.leakedIn(Durations.parse(value).toNanos()).roundedUp()));
    }

    static long bounded(String name, BigInteger tokens) {
        if (tokens.signum() <= 0 || tokens.compareTo(BigInteger.valueOf(Limit.MAX_TOKENS)) > 0) {
            throw new IllegalArgumentException(name + " must be from 1 to " + Limit.MAX_TOKENS);
        }
        return tokens.longValue();
    }
}
