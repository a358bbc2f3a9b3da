package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.WallTime;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A policy, as every layer sees it. It never changes: {@link PolicyRegistry#replace} puts another in its place. {@code
 * RateLimitConfig.Policy} says what each property means.
 *
 * @param globalKey the name of its global bucket
 * @param perKey null if not set, as is {@code global}
 * @param key empty if not set; see {@link #keySources}
 * @param methods in upper case; empty for all
 * @param lockout zero for none
 * @param ownStatus null if not set
 * @param headers empty for none
 */
public record Policy(
        String name,
        BucketKey globalKey,
        @Nullable Limits perKey,
        @Nullable Limits global,
        List<KeySource> key,
        boolean normalizeKey,
        boolean rejectsMissingKey,
        Plans plans,
        Exempt exempt,
        List<String> paths,
        Set<String> methods,
        boolean countFailures,
        Set<Integer> failureStatuses,
        Duration lockout,
        ZoneId timeZone,
        int reservePercent,
        Duration knownAfter,
        boolean fair,
        Mode mode,
        @Nullable Integer ownStatus,
        Set<QuotaStyle> headers,
        OnStoreFailure onStoreFailure,
        ShareMode localShares,
        Billing billing,
        boolean followsUpstream,
        LiveCallers liveCallers) {
    private static final int TOO_MANY_REQUESTS = 429;
    private static final List<KeySource> BY_USER = List.of(new KeySource(KeySource.Kind.USER_OR_IP, ""));
    private static final List<KeySource> BY_ADDRESS = List.of(new KeySource(KeySource.Kind.IP, ""));
    private static final List<KeySource> BY_ARGUMENT = List.of(new KeySource(KeySource.Kind.ARGUMENT, ""));

    /** This policy with other values for the properties that may change while the application runs. */
    public Policy with(@Nullable Limits newPerKey, @Nullable Limits newGlobal, Mode newMode) {
        return with(newPerKey, newGlobal, newMode, plans, liveCallers);
    }

    public Policy with(LiveCallers newCallers) {
        return with(perKey, global, mode, plans, newCallers);
    }

    public Policy withPlan(String plan, Limits limits) {
        Map<String, Limits> byName = new HashMap<>(plans.byName());
        byName.put(plan, limits);
        return with(perKey, global, mode, Plans.of(plans.from(), byName, plans.overrides()), liveCallers);
    }

    private Policy with(
            @Nullable Limits newPerKey,
            @Nullable Limits newGlobal,
            Mode newMode,
            Plans newPlans,
            LiveCallers newCallers) {
        return new Policy(
                name,
                globalKey,
                newPerKey,
                newGlobal,
                key,
                normalizeKey,
                rejectsMissingKey,
                newPlans,
                exempt,
                paths,
                methods,
                countFailures,
                failureStatuses,
                lockout,
                timeZone,
                reservePercent,
                knownAfter,
                fair,
                newMode,
                ownStatus,
                headers,
                onStoreFailure,
                localShares,
                billing,
                followsUpstream,
                newCallers);
    }

    /** Of a refusal that is the caller's own fault. */
    public int status() {
        return Objects.requireNonNullElse(ownStatus, TOO_MANY_REQUESTS);
    }

    /** Whether it matters how a call went. */
    public boolean needsOutcome() {
        return countFailures || !billing.refundOn().isEmpty();
    }

    public Limits perKeyLimits() {
        return Objects.requireNonNullElse(perKey, Limits.UNLIMITED);
    }

    public Limits globalLimits() {
        return Objects.requireNonNullElse(global, Limits.UNLIMITED);
    }

    /** The global bucket, or that of a caller who is logged in. */
    public BucketRef bucket(BucketKey bucketKey, Limits limits, Clock clock) {
        return bucket(bucketKey, limits, true, clock);
    }

    public BucketRef bucket(BucketKey bucketKey, Limits limits, boolean loggedIn, Clock clock) {
        boolean shared = bucketKey.isGlobal() ? sharesGlobal() : sharesPerKey();
        return new BucketRef(
                bucketKey,
                onCalendar(shared ? limits.withShares() : limits, clock),
                onStoreFailure,
                BucketRef.quotaGroup(globalKey, loggedIn),
                name);
    }

    /** The limits, with any quotas on this policy's calendar. */
    public Limits onCalendar(Limits limits, Clock clock) {
        return limits.hasQuota() ? limits.onCalendar(new WallTime(timeZone, clock.wallOffsetNanos())) : limits;
    }

    /** Whether any limits that are known have a calendar quota. A bean may answer with others. */
    public boolean hasQuota() {
        return perKeyLimits().hasQuota()
                || globalLimits().hasQuota()
                || plans.allLimits().anyMatch(Limits::hasQuota)
                || liveCallers.ownLimits().values().stream()
                        .flatMap(OwnLimits::all)
                        .anyMatch(Limits::hasQuota);
    }

    public boolean hasLockout() {
        return !lockout.isZero();
    }

    /** Whether nodes may hold local shares of callers' buckets. A share would not know of a lockout that was loaded from a folder. */
    public boolean sharesPerKey() {
        return localShares != ShareMode.NEVER && !hasLockout();
    }

    /** Whether nodes may hold local shares of the global bucket. A share cannot tell callers apart. */
    public boolean sharesGlobal() {
        return localShares != ShareMode.NEVER && !ranksCallers();
    }

    /** Whether the global bucket refuses some callers before others. */
    public boolean ranksCallers() {
        return fair || reservePercent > 0;
    }

    /** The sources of the key, whose default depends on whether the annotation has a {@code keyFrom}. */
    public List<KeySource> keySources(boolean hasKeyFrom) {
        if (!key.isEmpty()) {
            return key;
        }
        return !paths.isEmpty() ? BY_ADDRESS : hasKeyFrom ? BY_ARGUMENT : BY_USER;
    }

    public boolean readsParameters() {
        for (int i = 0; i < key.size(); i++) {
            if (key.get(i).isParameter()) {
                return true;
            }
        }
        return false;
    }

    /** Whether a caller can have limits of its own. */
    public boolean limitsCallers() {
        return perKey != null || !plans.overrides().written().isEmpty();
    }

    public boolean isActive() {
        return mode != Mode.DISABLED;
    }

    public boolean isShadow() {
        return mode == Mode.SHADOW;
    }

    /** Whether it can refuse or delay a call. */
    public boolean isEnforced() {
        return mode == Mode.ENFORCE;
    }

    /** Whether a call may have to wait, in a queue or for other calls. If not, nothing depends on when it ends either. */
    public boolean mayWait() {
        return countFailures || hasQueueOrSlots();
    }

    /** Whether any caller's limits may have a queue or a concurrency limit. */
    public boolean hasQueueOrSlots() {
        return perKeyLimits().mayWait() || globalLimits().mayWait() || plans.mayWait() || liveCallers.mayWait();
    }
}
