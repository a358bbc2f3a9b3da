package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The changes in force to one target. At the bottom is at most one lasting change. Blocks and changes with an end lie on top of it, the
 * latest uppermost.
 */
record Layers(List<StoredChange> fromBottom) {
    private static final int MAX = 8;

    Optional<StoredChange> top() {
        return fromBottom.stream().reduce((lower, upper) -> upper);
    }

    Layers with(StoredChange added) {
        List<StoredChange> next = new ArrayList<>(fromBottom);
        if (added.isLasting()) {
            next.removeIf(layer -> layer.untilNanos() == StoredChange.NO_END);
            next.add(0, added);
        } else {
            next.removeIf(layer -> !layer.isLasting()
                    && layer.value().equals(added.value())
                    && layer.untilNanos() <= added.untilNanos());
            next.add(added);
        }
        if (next.size() > MAX) {
            next.remove(next.get(0).isLasting() ? 1 : 0);
        }
        return new Layers(List.copyOf(next));
    }

    /** The change whose limits a new one is to replace a part of: the lasting one for another such, or else the uppermost that is no block. */
    Optional<StoredChange> beneath(boolean lasting) {
        return fromBottom.stream()
                .filter(layer -> lasting ? layer.isLasting() : !layer.isBlock())
                .reduce((lower, upper) -> upper);
    }

    /** What a caller's changes come to together. Only for layers that are not empty. */
    Limits limits() {
        Limits all = Limits.UNLIMITED;
        for (StoredChange layer : fromBottom) {
            Limits own = LimitSyntax.parse(layer.value());
            all = layer.partial() ? all.replacing(own) : own;
        }
        return all;
    }

    /** Whether the caller's plan still has a say. */
    boolean arePartial() {
        return fromBottom.stream().allMatch(StoredChange::partial);
    }
}
