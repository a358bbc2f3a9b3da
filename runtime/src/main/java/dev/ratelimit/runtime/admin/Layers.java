package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.policy.OwnLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The changes in force to one target. The lasting ones are at the bottom. Blocks and changes with an end lie on top, the latest uppermost. */
record Layers(List<StoredChange> fromBottom) {

    private static final int MAX = 8;

    Optional<StoredChange> top() {
        return fromBottom.stream().reduce((lower, upper) -> upper);
    }

    Layers lasting() {
        return new Layers(fromBottom.stream().filter(StoredChange::isLasting).toList());
    }

    Layers with(StoredChange added) {
        List<StoredChange> next = new ArrayList<>(fromBottom);
        if (added.isLasting()) {
            next.removeIf(
                    layer -> layer.untilNanos() == StoredChange.NO_END && (layer.isBlock() || hides(added, layer)));
            next.add(new Layers(next).lasting().fromBottom.size(), added);
        } else {
            next.removeIf(layer -> !layer.isLasting()
                    && layer.value().equals(added.value())
                    && layer.untilNanos() <= added.untilNanos());
            next.add(added);
        }
        if (next.size() > MAX) {
            next.remove(next.stream()
                    .filter(layer -> !layer.isLasting() && !layer.equals(added))
                    .findFirst()
                    .orElse(next.get(0)));
        }
        return new Layers(List.copyOf(next));
    }

    /** What changes to limits come to together. A block counts only on top. */
    OwnLimits limits() {
        Limits whole = null;
        List<Limits> parts = new ArrayList<>();
        for (StoredChange layer : fromBottom) {
            if (layer.partial()) {
                parts.add(LimitSyntax.parse(layer.value()));
            } else if (!layer.isBlock()) {
                whole = LimitSyntax.parse(layer.value());
                parts.clear();
            }
        }
        return new OwnLimits(
                whole, List.copyOf(parts), top().filter(StoredChange::isBlock).isPresent());
    }

    /** The value in force, given the one that there would be without these changes. */
    String valueOn(String usual) {
        return top().map(top -> top.partial()
                        ? LimitText.of(limits().inPlaceOf(
                                        usual.equals(StoredChange.NO_VALUE)
                                                ? Limits.UNLIMITED
                                                : LimitSyntax.parse(usual)))
                        : top.value())
                .orElse(usual);
    }

    private static boolean hides(StoredChange upper, StoredChange lower) {
        return !upper.partial()
                || (lower.partial() && LimitSyntax.parse(upper.value()).namesAllOf(LimitSyntax.parse(lower.value())));
    }
}
