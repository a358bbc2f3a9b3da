package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.QuotaStyle;
import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Holding;
import dev.ratelimit.runtime.gate.Reading;
import dev.ratelimit.runtime.limiter.Claim;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.store.Answer;
import dev.ratelimit.runtime.store.Clock;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the quota fields. They describe the caller's own buckets, never the global one. */
final class QuotaFields {

    static final CharSequence RETRY_AFTER = HttpHeaders.createOptimized("Retry-After");
    static final CharSequence POLICY = HttpHeaders.createOptimized("RateLimit-Policy");
    static final CharSequence QUOTA = HttpHeaders.createOptimized("RateLimit");
    static final CharSequence X_LIMIT = HttpHeaders.createOptimized("X-RateLimit-Limit");
    static final CharSequence X_REMAINING = HttpHeaders.createOptimized("X-RateLimit-Remaining");
    static final CharSequence X_RESET = HttpHeaders.createOptimized("X-RateLimit-Reset");
    private static final List<CharSequence> ALL = List.of(POLICY, QUOTA, X_LIMIT, X_REMAINING, X_RESET);
    /** The largest integer of a structured field. */
    private static final long MAX_INTEGER = 999_999_999_999_999L;

    private final StringBuilder policies = new StringBuilder(32);
    private final StringBuilder quotas = new StringBuilder(32);
    private final long nowNanos;
    private @Nullable Reading tightest;

    private QuotaFields(long nowNanos) {
        this.nowNanos = nowNanos;
    }

    static void write(MultiMap headers, List<Holding> held, @Nullable Denial denial, Clock clock) {
        QuotaFields fields = null;
        if (denial != null) {
            fields = new QuotaFields(clock.nanos());
            fields.add(
                    denial.guard(), denial.refused().claim(), denial.refused().own());
        }
        for (Holding holding : held) {
            Ticket ticket = holding.ticket();
            if (ticket != null
                    && !holding.guard().spec().headers().isEmpty()
                    && (denial == null
                            || !denial.policy().equals(holding.guard().name()))) {
                fields = fields != null ? fields : new QuotaFields(clock.nanos());
                fields.add(holding.guard(), ticket.claim(), ticket.own());
            }
        }
        if (fields != null) {
            fields.writeTo(headers);
            exposeUnderCors(headers, denial != null);
        }
    }

    static long seconds(long nanos) {
        return Math.floorDiv(nanos + 999_999_999, 1_000_000_000);
    }

    /** Without an answer from the caller's own bucket, its limits are still known, but not what is left. */
    private void add(Guard guard, Claim claim, @Nullable Answer own) {
        if (!(claim.perKey() instanceof Allowance.Limited limited)) {
            return;
        }
        Limits limits = own == null ? limited.limits() : own.limits();
        Bucket bucket = own == null ? null : new Bucket(own.decision().state(), limits, nowNanos);
        Set<QuotaStyle> styles = guard.spec().headers();
        for (int i = 0; i < limits.size(); i++) {
            Reading reading = bucket == null ? null : Reading.of(bucket, limits, i);
            if (styles.contains(QuotaStyle.DRAFT_10)) {
                Limit limit = limits.get(i);
                item(policies, guard, i).append(";q=").append(Math.min(MAX_INTEGER, limit.burst()));
                policies.append(";w=").append(seconds(limit.refillNanos()));
                if (reading != null) {
                    item(quotas, guard, i).append(";r=").append(Math.min(MAX_INTEGER, reading.available()));
                    quotas.append(";t=").append(seconds(reading.untilNextNanos()));
                }
            }
            if (reading != null
                    && styles.contains(QuotaStyle.X_RATELIMIT)
                    && (tightest == null || reading.isTighterThan(tightest))) {
                tightest = reading;
            }
        }
    }

    private static StringBuilder item(StringBuilder field, Guard guard, int index) {
        field.append(field.isEmpty() ? "\"" : ", \"").append(guard.name());
        return (index == 0 ? field : field.append('/').append(index + 1)).append('"');
    }

    private void writeTo(MultiMap headers) {
        if (!policies.isEmpty()) {
            headers.add(POLICY, policies.toString());
        }
        if (!quotas.isEmpty()) {
            headers.add(QUOTA, quotas.toString());
        }
        if (tightest != null) {
            headers.set(X_LIMIT, Long.toString(tightest.burst()));
            headers.set(X_REMAINING, Long.toString(tightest.available()));
            headers.set(X_RESET, Long.toString(seconds(tightest.untilNextNanos())));
        }
    }

    private static void exposeUnderCors(MultiMap headers, boolean refused) {
        if (headers.contains(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
            String exposed = Stream.concat(
                            headers.getAll(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS).stream(),
                            Stream.concat(
                                    refused ? Stream.of(RETRY_AFTER) : Stream.empty(),
                                    ALL.stream().filter(headers::contains)))
                    .collect(Collectors.joining(","));
            if (!exposed.isEmpty()) {
                headers.set(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
            }
        }
    }
}
