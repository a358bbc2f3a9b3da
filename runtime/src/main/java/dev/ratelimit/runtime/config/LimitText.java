package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one limit: {@code <count>/<period> [burst <n or duration>] [queue <n or duration>]}. */
final class LimitText {

    /** The longest time for a full burst and queue to drain. It keeps every wait below {@link Limit#FOREVER}. */
    private static final int MAX_REFILL_YEARS = 50;

    private static final Pattern RATE = Pattern.compile(
            "(?i)(" + Numbers.DECIMAL + ") ?(?:(?:r|reqs?|requests?|calls?|tokens?) ?)?(?:/|per|every|an? ) ?(.+)");
    private static final Pattern OPTION = Pattern.compile("(?i)(burst|queue) ?[=:]? ?");
    private static final Pattern NGINX = Pattern.compile("(?i)[0-9] ?r/[sm].*burst|delay|zone ?=");

    /** {@code 5M} and {@code 5.4m} may be millions or minutes. A whole number with a small m is minutes. */
    private static final Pattern MILLIONS_OR_MINUTES = Pattern.compile("[0-9_.]+ ?M|[0-9_]*\\.[0-9]+ ?m");

    private static final Pattern ABBREVIATED =
            Pattern.compile("(?i)[0-9_.]+(?: ?[kmgb]|e[0-9]+|[ '.][0-9 '.]+) ?(?:/.*|per.*)?");

    private final BigDecimal count;
    private final Duration period;

    private LimitText(BigDecimal count, Duration period) {
        this.count = count;
        this.period = period;
    }

    /** Reads text that has single spaces and no comma. */
    static Limit parse(String text) {
        if (NGINX.matcher(text).find()) {
            throw new IllegalArgumentException("This is NGINX's syntax, whose burst is a queue. For 1r/s burst=5 write"
                    + " 1/s queue 5, or 1/s burst 6 if it has nodelay.");
        }
        if (text.contains("#")) {
            throw new IllegalArgumentException("A comment cannot follow a value. Move it to a line of its own.");
        }
        if (text.indexOf('/') != text.lastIndexOf('/')) {
            throw new IllegalArgumentException("A limit has one slash. Put commas between limits: 10/s, 1000/h.");
        }
        String[] pieces = OPTION.split(text, -1);
        Map<String, String> options = new HashMap<>();
        Matcher option = OPTION.matcher(text);
        for (int i = 1; option.find(); i++) {
            String name = option.group(1).toLowerCase(Locale.ROOT);
            if (options.put(name, pieces[i].strip()) != null) {
                throw new IllegalArgumentException("The " + name + " is given twice. Remove one.");
            }
        }
        return rate(pieces[0].strip()).with(options.get("burst"), options.get("queue"));
    }

    private static LimitText rate(String text) {
        Matcher rate = RATE.matcher(text);
        if (!rate.matches()) {
            if (text.matches(Numbers.DECIMAL) && !text.matches("[0.]+")) {
                throw new IllegalArgumentException("The count " + text + " has no period. Write " + text + "/s, " + text
                        + "/m or " + text + "/h.");
            }
            rejectAbbreviation(text);
            throw new IllegalArgumentException("This is not a limit. Write <count>/<period> [burst <n or duration>]"
                    + " [queue <n or duration>], such as 10/s burst 50; or unlimited, or blocked.");
        }
        BigDecimal count = Numbers.decimal(rate.group(1));
        if (count.signum() == 0) {
            throw new IllegalArgumentException(
                    "A count of 0 could mean no calls or no limit. Write blocked or unlimited.");
        }
        return new LimitText(count, period(rate.group(2)));
    }

    private static Duration period(String text) {
        if (text.matches("(?i)[a-z]+[ ;].*")) {
            throw new IllegalArgumentException(
                    "Only burst and queue may follow the period. Write 10/s burst 50 queue 5,"
                            + " and put commas between limits.");
        }
        Duration period = Durations.parse(text.matches("[a-zA-Z]+") ? "1" + text : text);
        if (period.toMillis() == 0) {
            throw new IllegalArgumentException("The period is too short. Write at least 1ms.");
        }
        return period;
    }

    private Limit with(@Nullable String burst, @Nullable String queue) {
        long burstTokens;
        if (burst != null) {
            burstTokens = size("burst", burst);
        } else {
            burstTokens = queue != null ? 1 : tokens("count", count);
        }
        if (burstTokens == 0) {
            throw new IllegalArgumentException("A burst of 0 admits nothing. Write burst 1 to space calls evenly.");
        }
        long places = queue == null ? 0 : size("queue", queue);
        Limit limit = wholeRate(burstTokens);
        if (limit.nanosToFall(Level.of(burstTokens + places, limit.periodNanos()), 0)
                > Durations.MAX.multipliedBy(MAX_REFILL_YEARS).toNanos()) {
            throw new IllegalArgumentException("The bucket would take over " + MAX_REFILL_YEARS
                    + " years to refill. Raise the rate, or lower the burst or queue.");
        }
        return queue == null || places == 0 || queue.matches(Numbers.DECIMAL)
                ? limit.withQueue(places)
                : limit.withQueue(Durations.parse(queue));
    }

    /** Stretches the period just enough to make the count whole: 2.5/s is 5 in 2 s. */
    private Limit wholeRate(long burst) {
        BigInteger denominator = BigInteger.TEN.pow(count.scale());
        BigDecimal stretch = new BigDecimal(denominator.divide(denominator.gcd(count.unscaledValue())));
        BigDecimal nanos = stretch.multiply(nanos(period));
        if (nanos.compareTo(nanos(Durations.MAX)) > 0) {
            throw new IllegalArgumentException("The count " + count.toPlainString() + " takes over a year to reach a"
                    + " whole number. Write a whole count with a longer period, such as 1/3d.");
        }
        return Limit.of(tokens("count", count.multiply(stretch)), Duration.ofNanos(nanos.longValueExact()), burst);
    }

    /** A burst or queue in tokens: a number, or what the rate yields in a duration. */
    private long size(String name, String text) {
        if (text.matches(Numbers.DECIMAL)) {
            BigDecimal number = Numbers.decimal(text);
            if (number.stripTrailingZeros().scale() > 0) {
                throw new IllegalArgumentException("The " + name + " " + text
                        + " is a fraction of a token. Write a whole" + " number, or a duration such as " + text + "s.");
            }
            return tokens(name, number);
        }
        if (MILLIONS_OR_MINUTES.matcher(text).matches()) {
            String number = text.substring(0, text.length() - 1).strip();
            throw new IllegalArgumentException("The " + name + " " + text + " could mean millions or minutes. Write "
                    + Numbers.decimal(number).movePointRight(6).toPlainString() + " or " + number + "min.");
        }
        if (!text.endsWith("m")) {
            rejectAbbreviation(text);
        }
        if (!text.matches("(?i)(?:[0-9_.]++ ?[a-z]++ ?)++|p.+")) {
            throw new IllegalArgumentException("The " + name + " needs a number or a duration, and nothing more. Write "
                    + name + " 50 or " + name + " 5s.");
        }
        return tokens(
                name, count.multiply(nanos(Durations.parse(text))).divide(nanos(period), 0, RoundingMode.CEILING));
    }

    private static void rejectAbbreviation(String text) {
        if (ABBREVIATED.matcher(text).matches()) {
            throw new IllegalArgumentException(
                    "A number has no suffix or separator other than '_'. Write all its digits: 10000 or 10_000.");
        }
    }

    private static long tokens(String name, BigDecimal amount) {
        if (amount.compareTo(BigDecimal.valueOf(Limit.MAX_TOKENS)) > 0) {
            throw new IllegalArgumentException(
                    "The " + name + " is too large. Keep it to " + Limit.MAX_TOKENS + " tokens, or write unlimited.");
        }
        return amount.setScale(0, RoundingMode.CEILING).longValueExact();
    }

    private static BigDecimal nanos(Duration duration) {
        return BigDecimal.valueOf(duration.toNanos());
    }
}
