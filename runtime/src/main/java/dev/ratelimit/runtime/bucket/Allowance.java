package dev.ratelimit.runtime.bucket;

/** What a line of limits says: some limits, {@code unlimited} or {@code blocked}. */
public sealed interface Allowance {

    record Limited(Limits limits) implements Allowance {}

    enum Fixed implements Allowance {
        UNLIMITED,
        BLOCKED
    }
}
