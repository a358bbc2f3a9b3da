package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.Concurrency;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.RateLimit;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Writes limits as {@link LimitSyntax} reads them. */
public final class LimitText {
    private static final List<Map.Entry<String, TimeUnit>> UNITS = List.of(
            Map.entry("d", TimeUnit.DAYS),
            Map.entry("h", TimeUnit.HOURS),
            Map.entry("m", TimeUnit.MINUTES),
            Map.entry("s", TimeUnit.SECONDS));

    private LimitText() {}

    public static String of(Limits limits) {
        if (limits.hasBucket()) {
            return limits.asList().stream().map(LimitText::of).collect(Collectors.joining(", "));
        }
        return limits.isBlocked() ? "blocked" : "unlimited";
    }

    private static String of(Limit limit) {
        if (limit instanceof CalendarQuota quota) {
            return quota.count() + " per calendar " + quota.unit().name().toLowerCase(Locale.ROOT)
                    + (quota.overage() == 0
                            ? ""
                            : " overage " + (quota.overage() == Limit.MAX_TOKENS ? "unlimited" : quota.overage()));
        }
        if (limit instanceof Concurrency calls) {
            return calls.slots() + " concurrent"
                    + (calls.places() == 0 ? "" : queue(calls.places(), calls.maxWaitNanos()));
        }
        return of((RateLimit) limit);
    }

    private static String of(RateLimit limit) {
        String text = limit.count() + "/" + duration(limit.periodNanos()).replaceFirst("^1(?=[a-z])", "");
        if (limit.burst() != (limit.queues() ? 1 : limit.count())) {
            text += " burst " + limit.burst();
        }
        return limit.queues() ? text + queue(limit.queue(), limit.maxWaitNanos()) : text;
    }

    private static String queue(long places, long maxWaitNanos) {
        return " queue " + (maxWaitNanos == Limit.FOREVER ? places : duration(maxWaitNanos));
    }

    private static String duration(long nanos) {
        for (Map.Entry<String, TimeUnit> unit : UNITS) {
            long length = unit.getValue().toNanos(1);
            if (nanos % length == 0) {
                return nanos / length + unit.getKey();
            }
        }
        return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString() + "ms";
    }
}
