package dev.ratelimit;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Watches and changes the limits of all nodes while they run. Inject it.
 *
 * <pre>{@code
 * String flooder = admin.top("api").get(0).id();
 * admin.byId("api", flooder).limit("blocked", Duration.ofHours(1));
 * }</pre>
 *
 * <p>Its methods block, so they are not for an event loop. They throw {@link RateLimitAdminException} for bad input, and
 * {@link StoreUnavailableException} if they need the store while it is down. Those that change something return warnings for
 * the operator, such as that some nodes will not follow.
 *
 * <p>Applications do not implement this interface or those that it returns.
 */
public interface RateLimitAdmin {
    /** In the order of their names. */
    List<PolicyStatus> policies();

    /** Every change that is in force, callers' own limits too. */
    List<RateLimitChange> changes();

    /**
     * A new limit replaces only the one that it names: that of the same kind with the nearest period. With {@code replace} set to
     * {@code true} among the values, it replaces the whole line.
     *
     * @param values for any of {@code per-key}, {@code global}, {@code mode} and {@code plans.<plan>}, written as in the configuration
     * @param duration after which the values from before apply again; null for until it is undone
     */
    List<String> change(String policy, Map<String, String> values, @Nullable Duration duration);

    /** Goes back to the configured values of these properties, or of all if none is named. */
    List<String> undo(String policy, String... properties);

    /** Undoes only the change with this {@link RateLimitChange#id}. */
    List<String> undoChange(String id);

    /**
     * The current lockouts, the latest first. It reads every bucket in the store, so it can take many seconds.
     *
     * @param key only those whose key begins with these parts
     */
    List<LockedOutCaller> lockouts(String policy, String... key);

    /** Ends the lockouts that {@link #lockouts} finds, and returns them. It refills those callers' rates, but not their quotas. */
    List<LockedOutCaller> endLockouts(String policy, String... key);

    /** Up to 20 callers of the last minute, busiest first. */
    List<BusyCaller> top(String policy);

    /** The caller with one value for each source of the policy's {@code key}. */
    CallerControl byKey(String policy, String... values);

    /** A caller who has no key, such as an anonymous user. */
    CallerControl byAddress(String policy, String address);

    /** A caller who is among the busiest, is locked out, or has a limit of their own. */
    CallerControl byId(String policy, String id);

    /** A policy with the values in force. */
    interface PolicyStatus {
        String name();

        Optional<String> perKey();

        Optional<String> global();

        String mode();

        /** By the nodes that run now, each since it started. */
        long admitted();

        /** In shadow mode, the calls that would have been. */
        long refused();
    }

    /** A caller's counts on all nodes. They can be too low, and are never too high. */
    interface BusyCaller {
        String id();

        /** The user or address, or a masked key. A stranger has chosen this text. */
        String caller();

        /** Refused ones included. */
        long calls();

        long refused();
    }

    interface LockedOutCaller {
        String id();

        /** As {@link BusyCaller#caller}. */
        String caller();

        Instant until();
    }

    /** One caller under one policy. */
    interface CallerControl {
        String id();

        /** As {@link BusyCaller#caller}. */
        String caller();

        /** The limit that applies to the caller, wherever it comes from. */
        String limit();

        /**
         * Gives the caller a limit of their own, in place of the one that it names in their plan, override or {@code per-key}.
         *
         * @param limit {@code blocked}, {@code unlimited} or a line of limits
         * @param duration null for until it is removed
         */
        List<String> limit(String limit, @Nullable Duration duration);

        /** The same in place of the caller's whole line of limits. */
        List<String> replaceLimits(String limits, @Nullable Duration duration);

        /** The change on top, if there are several. */
        Optional<RateLimitChange> ownLimit();

        /** Undoes the caller's blocks and changes with an end or, if there are none, the lasting change. */
        List<String> removeLimit();

        /** As {@link RateLimiter.Bucket#grant(long)}. */
        void grant(long tokens);

        Usage usage();

        /** How long the caller's lockout, or a pause of their bucket, still lasts. */
        Optional<Duration> lockout();

        /** Fills the caller's bucket, and ends any pause or lockout. */
        void reset();
    }
}
