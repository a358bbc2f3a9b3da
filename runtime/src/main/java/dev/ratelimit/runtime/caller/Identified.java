package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.bucket.Allowance;

/** A caller and the limits of its own bucket. */
public record Identified(CallerKey key, Allowance limits, Standing standing) {

    public enum Standing {
        LIMITED,
        /** The policy does not apply to this caller at all. */
        EXEMPT,
        /** The plan could not be found, and falling back would mean no limit. */
        UNDECIDED
    }
}
