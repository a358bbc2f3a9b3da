package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes and undoes changes. Those of one node take turns, so that each is later than the one before and the maximum of callers' own limits holds. */
final class ChangeEditor {
    static final int MAX_OWN_LIMITS = 1000;

    /** @param partial whether the value's limits replace only those that they name */
    record Edit(StoredChange.Target target, String caller, String value, boolean partial) {}

    private final Administration.Parts parts;
    private final LiveChanges changes;
    private final ChangeSync sync;

    ChangeEditor(Administration.Parts parts, LiveChanges changes, ChangeSync sync) {
        this.parts = parts;
        this.changes = changes;
        this.sync = sync;
    }

    /** @param duration null for no end */
    synchronized List<StoredChange> make(List<Edit> edits, @Nullable Duration duration, String by) {
        long now = parts.clock().nanos();
        ChangeSet known = changes.all();
        List<StoredChange> made = new ArrayList<>();
        List<StoredChange> stored = new ArrayList<>();
        for (Edit edit : edits) {
            StoredChange.Target target = edit.target;
            Layers layers = known.layers(target, now);
            if (layers.top().isEmpty() && target.isCaller()) {
                checkRoom(known, now);
            }
            String configured = changes.configured(target);
            String before = target.isCaller()
                    ? layers.top().map(StoredChange::value).orElse(StoredChange.NO_VALUE)
                    : layers.valueOn(configured);
            Edit whole = edit.partial ? completed(edit, layers, duration == null, configured) : edit;
            long at = after(known, target, now);
            StoredChange change = new StoredChange(
                    target,
                    edit.caller,
                    whole.value,
                    before,
                    configured,
                    by,
                    at,
                    duration == null ? StoredChange.NO_END : at + duration.toNanos(),
                    whole.partial,
                    List.of(),
                    ThreadLocalRandom.current().nextLong());
            made.add(change);
            stored.add(change.leaving(layers.with(change), changes.usual(target)));
        }
        publish(stored, made, now);
        return made;
    }

    /** Returns the changes that it has undone. */
    synchronized List<StoredChange> undo(Predicate<StoredChange> unwanted, String by) {
        long now = parts.clock().nanos();
        ChangeSet known = changes.all();
        List<StoredChange> undone = known.inForce(now).stream().filter(unwanted).toList();
        List<StoredChange> stored = new ArrayList<>();
        for (StoredChange.Target target :
                undone.stream().map(StoredChange::target).distinct().toList()) {
            Layers layers = known.layers(target, now);
            StoredChange top = layers.top().orElseThrow();
            stored.add(new StoredChange(
                            target,
                            top.caller(),
                            "",
                            top.value(),
                            changes.configured(target),
                            by,
                            after(known, target, now),
                            now)
                    .leaving(
                            new Layers(layers.fromBottom().stream()
                                    .filter(unwanted.negate())
                                    .toList()),
                            changes.usual(target)));
        }
        publish(stored, stored, now);
        return undone;
    }

    /** A lasting change to a policy becomes its whole line, unless a part of an earlier change stays in force. Others stay partial, since what
     * they lie on can still change. */
    private static Edit completed(Edit edit, Layers layers, boolean lasting, String configured) {
        Limits added = LimitSyntax.parse(edit.value);
        if (added.hasBucket() && (edit.target.isCaller() || !lasting)) {
            return edit;
        }
        String line = edit.target.isCaller()
                ? StoredChange.NO_VALUE
                : layers.lasting().valueOn(configured);

        String whole = LimitText.of(limits(line).replacing(added));
        boolean standsAlone = !added.hasBucket()
                || whole.equals(LimitText.of(limits(configured).replacing(added)));
        return standsAlone ? new Edit(edit.target, edit.caller, whole, false) : edit;
    }

    private static Limits limits(String line) {
        return line.equals(StoredChange.NO_VALUE) ? Limits.UNLIMITED : LimitSyntax.parse(line);
    }

    private static long after(ChangeSet known, StoredChange.Target target, long nowNanos) {
        return Math.max(
                nowNanos,
                known.latest(target).map(latest -> latest.atNanos() + 1).orElse(nowNanos));
    }

    private void publish(List<StoredChange> stored, List<StoredChange> events, long nowNanos) {
        if (!parts.storeIsUsable().getAsBoolean()) {
            throw new StoreUnavailableException();
        }
        sync.publish(stored);
        events.forEach(change -> parts.events().accept(ChangeView.of(change, nowNanos)));
    }

    private static void checkRoom(ChangeSet known, long nowNanos) {
        if (known.inForce(nowNanos).stream()
                        .map(StoredChange::target)
                        .filter(StoredChange.Target::isCaller)
                        .distinct()
                        .count()
                >= MAX_OWN_LIMITS) {
            throw new RateLimitAdminException(
                    409,
                    "limit",
                    MAX_OWN_LIMITS + " callers have limits of their own, which is the most. Remove one, or use plans.");
        }
    }
}
