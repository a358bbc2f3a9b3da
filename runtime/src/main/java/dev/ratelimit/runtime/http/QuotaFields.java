package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.QuotaStyle;
import dev.ratelimit.runtime.time.Clock;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the quota fields. They describe the caller's own buckets, never the global one. */
public final class QuotaFields {

    public static final CharSequence RETRY_AFTER = HttpHeaders.createOptimized("Retry-After");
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
    private final Clock clock;
    private final long nowNanos;
    private @Nullable BucketUsage tightest;
    private boolean resetIsSinceEpoch;

    /** A client that is told to retry must not read in the same response that nothing returns until later. */
    private long longestWaitNanos = Long.MAX_VALUE;

    private QuotaFields(Clock clock) {
        this.clock = clock;
        this.nowNanos = clock.nanos();
    }

    static void write(MultiMap headers, List<Ticket> tickets, LimitResult.@Nullable Refused refused, Clock clock) {
        QuotaFields fields = null;
        if (refused != null && !refused.request().outgoing()) {
            fields = new QuotaFields(clock);
            fields.longestWaitNanos = refused.retryAfterNanos() > 0 ? refused.retryAfterNanos() : Long.MAX_VALUE;
            fields.add(refused.request().policy(), refused.resolved(), refused.own());
        }
        for (Ticket ticket : tickets) {
            if (ticket.counts()
                    && !ticket.request().outgoing()
                    && !ticket.policy().headers().isEmpty()
                    && (refused == null || !ticket.isFor(refused.policy()))) {
                fields = fields != null ? fields : new QuotaFields(clock);
                fields.add(ticket.policy(), ticket.caller(), ticket.own());
            }
        }
        if (fields != null) {
            fields.writeTo(headers);
            exposeUnderCors(headers, refused != null);
        }
    }

    /** Without an answer from the caller's own bucket, its limits are still known, but not what is left. */
    private void add(Policy policy, ResolvedCaller caller, @Nullable Decision own) {
        Decision counted = own != null && own.limits().hasBucket() ? own : null;
        Limits limits = counted == null ? policy.onCalendar(caller.limits(), clock) : counted.limits();
        Bucket bucket = counted == null ? null : new Bucket(counted.state(), limits, nowNanos);
        Set<QuotaStyle> styles = policy.headers();
        for (int i = 0; i < limits.size(); i++) {
            BucketUsage usage = bucket == null ? null : BucketUsage.of(bucket, limits, i);
            Limit limit = limits.get(i);
            if (styles.contains(QuotaStyle.DRAFT_10)) {
                addItems(policy, i, limit, usage);
            }
            if (usage != null
                    && (styles.contains(QuotaStyle.X_RATELIMIT) || styles.contains(QuotaStyle.X_RATELIMIT_EPOCH))
                    && (!limit.countsCalls() || limits.size() == 1)
                    && (tightest == null || usage.isTighterThan(tightest))) {
                tightest = usage;
                resetIsSinceEpoch = styles.contains(QuotaStyle.X_RATELIMIT_EPOCH);
            }
        }
    }

    /** Slots have a unit of their own, and no times. */
    private void addItems(Policy policy, int index, Limit limit, @Nullable BucketUsage usage) {
        Limit.Window window = limit.window(nowNanos);
        long granted = usage == null ? 0 : usage.burst() - limit.burst();
        item(policies, policy, index).append(";q=").append(Math.min(MAX_INTEGER, window.tokens() + granted));
        if (limit.countsCalls()) {
            policies.append(";qu=\"concurrent-requests\"");
        } else {
            policies.append(";w=").append(window.seconds());
        }
        if (usage != null) {
            item(quotas, policy, index).append(";r=").append(Math.min(MAX_INTEGER, usage.available()));
            if (!limit.countsCalls()) {
                quotas.append(";t=").append(Clock.secondsRoundedUp(untilNextNanos(usage)));
            }
        }
    }

    private long untilNextNanos(BucketUsage usage) {
        return usage.available() == 0 ? Math.min(longestWaitNanos, usage.untilNextNanos()) : usage.untilNextNanos();
    }

    private static StringBuilder item(StringBuilder field, Policy policy, int index) {
        field.append(field.isEmpty() ? "\"" : ", \"").append(policy.name());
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
            long sinceNanos = resetIsSinceEpoch ? nowNanos + clock.wallOffsetNanos() : 0;
            headers.set(X_RESET, Long.toString(Clock.secondsRoundedUp(sinceNanos + untilNextNanos(tightest))));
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
