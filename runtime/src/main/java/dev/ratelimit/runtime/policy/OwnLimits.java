package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an operator has set in place of some limits.
 *
 * @param whole replaces them all, if it is there
 * @param parts each in turn then replaces the limits that it names
 */
public record OwnLimits(@Nullable Limits whole, List<Limits> parts, boolean blocked) {

    public Limits inPlaceOf(Limits usual) {
        return blocked ? Limits.BLOCKED : afterBlock(usual);
    }

    /** The limits that return when a block ends. */
    public Limits afterBlock(Limits usual) {
        return parts.stream().reduce(whole != null ? whole : usual, Limits::replacing);
    }

    /** Whether the usual limits still have a say. */
    public boolean arePartial() {
        return whole == null && !blocked;
    }

    public Stream<Limits> all() {
        return Stream.concat(Stream.ofNullable(whole), parts.stream());
    }
}
