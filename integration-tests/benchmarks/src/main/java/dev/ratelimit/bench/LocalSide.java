package dev.ratelimit.bench;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.bench.Series.Role;
import dev.ratelimit.runtime.entry.api.RateLimiterImpl;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.caffeine.Bucket4jCaffeine;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import io.smallrye.faulttolerance.api.TypedGuard;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Predicate;

/** The limiters of one node. Those that know no keys get an instance for each key, in a bounded Caffeine cache. */
enum LocalSide {
    OURS(Role.OURS, Contender.US),
    BUCKET4J(Role.BASELINE, "Bucket4j on Caffeine"),
    BUCKET4J_PLAIN(Role.BESIDE, "Bucket4j, plain buckets in a cache"),
    RESILIENCE4J(Role.BESIDE, "Resilience4j"),
    SMALLRYE(Role.BESIDE, "SmallRye Fault Tolerance");

    private static final int PER_SECOND = (int) Work.Rate.AMPLE.count();

    final Role role;
    final String title;

    LocalSide(Role role, String title) {
        this.role = role;
        this.title = title;
    }

    /** The limiter answers false, or throws, if it refuses a caller. */
    Predicate<String> start() {
        return switch (this) {
            case OURS -> ours();
            case BUCKET4J -> bucket4j();
            case BUCKET4J_PLAIN -> plainBucket4j();
            case RESILIENCE4J -> resilience4j();
            case SMALLRYE -> smallRye();
        };
    }

    private static Predicate<String> ours() {
        RateLimiter limiter = new RateLimiterImpl(OurNodes.localEngine());
        String policy = Work.AMPLE.policy();
        return caller -> limiter.policy(policy).key(caller).acquireAndAwait() != null;
    }

    private static Predicate<String> bucket4j() {
        BucketConfiguration limit = Bucket4jNodes.configuration(Work.Rate.AMPLE);
        ProxyManager<String> buckets =
                Bucket4jCaffeine.<String>builderFor(bounded()).build();
        return caller -> buckets.getProxy(caller, () -> limit).tryConsume(1);
    }

    private static Predicate<String> plainBucket4j() {
        BucketConfiguration limit = Bucket4jNodes.configuration(Work.Rate.AMPLE);
        LoadingCache<String, Bucket> buckets = bounded()
                .build(caller ->
                        Bucket.builder().addLimit(limit.getBandwidths()[0]).build());
        return caller -> buckets.get(caller).tryConsume(1);
    }

    private static Predicate<String> resilience4j() {
        RateLimiterConfig limit = RateLimiterConfig.custom()
                .limitForPeriod(PER_SECOND)
                .limitRefreshPeriod(Duration.ofSeconds(1))
                .timeoutDuration(Duration.ZERO)
                .build();
        LoadingCache<String, AtomicRateLimiter> limiters =
                bounded().build(caller -> new AtomicRateLimiter(caller, limit));
        return caller -> limiters.get(caller).acquirePermission();
    }

    private static Predicate<String> smallRye() {
        LoadingCache<String, TypedGuard<Boolean>> guards = bounded()
                .build(caller -> TypedGuard.create(Boolean.class)
                        .withRateLimit()
                        .limit(PER_SECOND)
                        .window(1, ChronoUnit.SECONDS)
                        .done()
                        .build());
        return caller -> guards.get(caller).get(() -> true);
    }

    private static Caffeine<Object, Object> bounded() {
        return Caffeine.newBuilder().maximumSize(Loopback.MAX_KEYS);
    }
}
