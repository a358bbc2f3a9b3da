package dev.ratelimit.runtime.admin;

import java.util.Comparator;

/**
 * The latest change to one property of a policy, or to one caller's own limit.
 *
 * @param caller the caller's name, masked; empty for a whole policy
 * @param value empty once the change is undone
 * @param before the value that was in force until then
 * @param configured what the configuration said when the change was made; see {@link LiveChanges#configured}
 * @param atNanos in the nodes' common time. It is later than that of every change to the target that its node knew
 * @param untilNanos when it ends or has ended
 */
record StoredChange(
        Target target,
        String caller,
        String value,
        String before,
        String configured,
        String by,
        long atNanos,
        long untilNanos) {
    static final long NO_END = Long.MAX_VALUE;
    static final String NO_VALUE = "none";

    /** Of two changes to one target, the greater wins. Only the time has a meaning: the rest makes all nodes agree. */
    static final Comparator<StoredChange> PRECEDENCE = Comparator.comparingLong(StoredChange::atNanos)
            .thenComparing(StoredChange::by)
            .thenComparing(StoredChange::value)
            .thenComparingLong(StoredChange::untilNanos)
            .thenComparing(StoredChange::before)
            .thenComparing(StoredChange::configured)
            .thenComparing(StoredChange::caller);

    /** @param callerId empty for a whole policy */
    record Target(String policy, String property, String callerId) {
        static final String CALLER_LIMIT = "limit";
        static final Comparator<Target> ORDER = Comparator.comparing(Target::policy)
                .thenComparing(Target::callerId)
                .thenComparing(Target::property);

        boolean isCaller() {
            return !callerId.isEmpty();
        }
    }

    boolean isInForce(long nowNanos) {
        return !value.isEmpty() && nowNanos < untilNanos;
    }

    StoredChange shiftedBy(long nanos) {
        long until = untilNanos == NO_END ? NO_END : untilNanos + nanos;
        return new StoredChange(target, caller, value, before, configured, by, atNanos + nanos, until);
    }

    /** What applies without this change. */
    String otherwise() {
        return target.isCaller() ? NO_VALUE : configured;
    }
}
