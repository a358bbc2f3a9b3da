package dev.ratelimit.runtime.bucket;

/**
 * What calls hold of a bucket while they are in progress.
 *
 * @param slots of a concurrency limit
 * @param undecided tokens taken under {@code count=failures}, which come back unless their calls fail
 */
public record InProgress(long slots, long undecided) {
    public static final InProgress NONE = new InProgress(0, 0);
    public static final InProgress ONE_SLOT = new InProgress(1, 0);

    public static InProgress of(long slots, long undecided) {
        return slots == 0 && undecided == 0 ? NONE : new InProgress(slots, undecided);
    }

    public boolean isNone() {
        return slots == 0 && undecided == 0;
    }

    public InProgress plus(InProgress other) {
        return other.isNone() ? this : of(slots + other.slots, Math.min(Limit.FOREVER, undecided + other.undecided));
    }

    public InProgress minus(InProgress other) {
        return of(Math.max(0, slots - other.slots), Math.max(0, undecided - other.undecided));
    }

    public InProgress withoutSlots() {
        return of(0, undecided);
    }
}
