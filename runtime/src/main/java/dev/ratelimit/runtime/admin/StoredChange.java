package dev.ratelimit.runtime.admin;

import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/**
 * A change to one property of a policy, or to one caller's own limit. What nodes exchange for such a target is its latest change,
 * which carries the others that are still in force.
 *
 * @param caller the caller's name, masked; empty for a whole policy
 * @param value empty once the change is undone
 * @param before the value that was in force until then
 * @param configured what the configuration said when the change was made; see {@link LiveChanges#configured}
 * @param atNanos in the nodes' common time. It is later than that of every change to the target that its node knew
 * @param untilNanos when it ends or has ended
 * @param partial whether its limits replace only those that they name
 * @param stack all the changes in force, from the bottom up; empty if this is the only one. The other fields then have the value
 *     in force, which is all that an earlier release reads
 * @param salt tells equal changes apart; 0 from an earlier release
 */
record StoredChange(
        Target target,
        String caller,
        String value,
        String before,
        String configured,
        String by,
        long atNanos,
        long untilNanos,
        boolean partial,
        List<StoredChange> stack,
        long salt) {
    static final long NO_END = Long.MAX_VALUE;
    static final String NO_VALUE = "none";

    /** Of two changes to one target, the greater wins. Only the time has a meaning: the rest makes all nodes agree. */
    static final Comparator<StoredChange> PRECEDENCE = Comparator.comparingLong(StoredChange::atNanos)
            .thenComparing(StoredChange::by)
            .thenComparing(StoredChange::value)
            .thenComparingLong(StoredChange::untilNanos)
            .thenComparing(StoredChange::before)
            .thenComparing(StoredChange::configured)
            .thenComparing(StoredChange::caller)
            .thenComparing(StoredChange::partial)
            .thenComparing(change -> change.salt != 0)
            .thenComparing(change -> change.stack.size())
            .thenComparing(StoredChange::toString);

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

    StoredChange(
            Target target,
            String caller,
            String value,
            String before,
            String configured,
            String by,
            long atNanos,
            long untilNanos) {
        this(target, caller, value, before, configured, by, atNanos, untilNanos, false, List.of(), 0);
    }

    /** The changes to the target that have not ended, from the bottom up. */
    List<StoredChange> layersAt(long nowNanos) {
        return (stack.isEmpty() ? List.of(this) : stack)
                .stream()
                        .filter(layer -> !layer.value.isEmpty() && nowNanos < layer.untilNanos)
                        .toList();
    }

    /** What to store, if this change or undo leaves these layers on that value. */
    StoredChange leaving(Layers layers, String usual) {
        if (layers.top().isEmpty() || (!partial && layers.fromBottom().equals(List.of(this)))) {
            return this;
        }
        StoredChange top = layers.top().orElseThrow();
        return new StoredChange(
                target,
                top.caller,
                layers.valueOn(usual),
                before,
                top.configured,
                by,
                atNanos,
                top.untilNanos,
                false,
                layers.fromBottom(),
                0);
    }

    /** Whether it is the kind that others lie on. A block is meant to be undone, even if it has no end. */
    boolean isLasting() {
        return untilNanos == NO_END && !isBlock();
    }

    boolean isBlock() {
        return value.equals("blocked");
    }

    /** It does not depend on the nodes' time, which a restart moves. For a caller, it begins with the caller's id. */
    String id() {
        String all = String.join("\n", target.policy, target.property, value, before, by, "" + salt);
        return target.callerId
                + HexFormat.of()
                        .toHexDigits(UUID.nameUUIDFromBytes(all.getBytes(StandardCharsets.UTF_8))
                                .getMostSignificantBits());
    }

    StoredChange shiftedBy(long nanos) {
        long until = untilNanos == NO_END ? NO_END : untilNanos + nanos;
        return new StoredChange(
                target,
                caller,
                value,
                before,
                configured,
                by,
                atNanos + nanos,
                until,
                partial,
                stack.stream().map(layer -> layer.shiftedBy(nanos)).toList(),
                salt);
    }

    /** What applies without this change. */
    String otherwise() {
        return target.isCaller() ? NO_VALUE : configured;
    }
}
