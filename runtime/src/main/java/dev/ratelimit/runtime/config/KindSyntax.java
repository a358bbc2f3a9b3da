package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.Concurrency;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.WallTime;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code 2 concurrent} and {@code 10000 per calendar month}, and answers near misses with the right spelling. */
final class KindSyntax {
    private static final int FLAGS = Pattern.CASE_INSENSITIVE;
    private static final String COUNT = "([0-9][0-9_]*)";
    private static final String THINGS = "(?:reqs?|requests?|calls?|tokens?)";
    private static final String PER = " ?(?:" + THINGS + " ?)?(?:/|per|every|each|an? ) ?";

    private static final Pattern CONCURRENT =
            Pattern.compile(COUNT + " ?concurrent(?: " + THINGS + ")?(?: queue ?[=:]? ?([0-9p].*))?", FLAGS);
    private static final Pattern QUOTA = Pattern.compile(
            COUNT + PER + "calendar[ -]?(day|week|month|year)(?: overage ?[=:]? ?([0-9][0-9_]*|unlimited))?", FLAGS);

    private static final Pattern LIKE_CONCURRENT =
            Pattern.compile("concur|parallel|simultan|at a time|at once|in[ -]?flight|in progress", FLAGS);
    private static final Pattern LIKE_QUOTA = Pattern.compile(
            "cal[ae]nd[ae]r|yearly|annual|monthly|weekly|daily|" + PER + "(?:1 ?)?(?:mo|mon|months?|years?)(?![a-z])",
            FLAGS);
    private static final Pattern OPTION = Pattern.compile("burst|queue", FLAGS);
    private static final Pattern FIRST_COUNT = Pattern.compile("(?<![0-9._])" + COUNT + "(?![0-9.k_])", FLAGS);

    private KindSyntax() {}

    /** Null if the text is not meant as one of these kinds. */
    static @Nullable Limit read(String text) {
        Matcher concurrent = CONCURRENT.matcher(text);
        if (concurrent.matches()) {
            return concurrency(count(concurrent), concurrent.group(2));
        }
        Matcher quota = QUOTA.matcher(text);
        if (quota.matches()) {
            CalendarQuota.Unit unit = CalendarQuota.Unit.valueOf(quota.group(2).toUpperCase(Locale.ROOT));
            return new CalendarQuota(
                    count(quota), overage(quota.group(3)), unit, WallTime.UNSET, CalendarQuota.NO_RENEWAL);
        }
        if (text.toLowerCase(Locale.ROOT).contains("overage")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a limit. Only a calendar quota has an overage, which is a whole number or"
                            + " unlimited. Write one like '10000 per calendar month overage 2000'");
        }
        if (LIKE_CONCURRENT.matcher(text).find()) {
            throw nearMiss(
                    text,
                    "Only a rate has a burst. A queue comes last, as in '2 concurrent queue 10'",
                    "'" + countIn(text, "2") + " concurrent'");
        }
        if (LIKE_QUOTA.matcher(text).find()) {
            throw nearMiss(text, "Only a rate has a burst or a queue, not a calendar quota", quotaSpellings(text));
        }
        return null;
    }

    static void checkEachOnce(List<Limit> limits) {
        List<?> kinds = limits.stream()
                .filter(limit -> !(limit instanceof RateLimit))
                .<Object>map(limit -> limit instanceof CalendarQuota quota ? quota.unit() : Concurrency.class)
                .toList();
        if (Set.copyOf(kinds).size() < kinds.size()) {
            throw new IllegalArgumentException(
                    "a line has at most one concurrency limit, and one quota each for day, week, month and year. Keep the smaller");
        }
    }

    private static Concurrency concurrency(long slots, @Nullable String queue) {
        if (queue == null) {
            return new Concurrency(slots);
        }
        if (queue.matches(COUNT)) {
            BigInteger places = new BigInteger(queue.replace("_", ""));
            if (places.signum() > 0 && places.compareTo(BigInteger.valueOf(Concurrency.MAX_PLACES)) <= 0) {
                return new Concurrency(slots, places.intValue(), Limit.FOREVER);
            }
        } else if (!Durations.parse(queue).isZero()) {
            return new Concurrency(
                    slots, Concurrency.MAX_PLACES, Durations.parse(queue).toNanos());
        }
        throw new IllegalArgumentException(
                "a queue for slots has from 1 to " + Concurrency.MAX_PLACES + " places, or a duration such as 2s");
    }

    private static long overage(@Nullable String written) {
        if (written == null || written.matches("[0_]+")) {
            return 0;
        }
        return written.equalsIgnoreCase("unlimited")
                ? Limit.MAX_TOKENS
                : LimitSyntax.bounded("the overage", new BigInteger(written.replace("_", "")));
    }

    private static long count(Matcher matched) {
        BigInteger count = new BigInteger(matched.group(1).replace("_", ""));
        if (count.signum() == 0) {
            throw new IllegalArgumentException(
                    "'" + matched.group() + "' has a zero in it. To refuse everything, write 'blocked'");
        }
        return LimitSyntax.bounded("the count", count);
    }

    private static String quotaSpellings(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        String count = countIn(text, "1000");
        CalendarQuota.Unit unit = lower.contains("week")
                ? CalendarQuota.Unit.WEEK
                : lower.matches(".*da(?:y|ily).*")
                        ? CalendarQuota.Unit.DAY
                        : lower.matches(".*(?:year|annual).*") ? CalendarQuota.Unit.YEAR : CalendarQuota.Unit.MONTH;
        return "'%s per calendar %s' to start again at each boundary (the units are day, week, month and year), or '%s/%s' to refill steadily"
                .formatted(
                        count,
                        unit.name().toLowerCase(Locale.ROOT),
                        count,
                        unit == CalendarQuota.Unit.DAY ? "d" : unit.usualDays() + "d");
    }

    private static String countIn(String text, String example) {
        Matcher count = FIRST_COUNT.matcher(text);
        return count.find() ? count.group(1) : example;
    }

    private static IllegalArgumentException nearMiss(String text, String options, String spelling) {
        return new IllegalArgumentException("'" + text + "' is not a limit. Write " + spelling
                + (OPTION.matcher(text).find() ? ". " + options : "")
                + ". Counts are whole numbers in digits, and commas go between limits");
    }
}
