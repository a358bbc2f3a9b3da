package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;

/**
 * A decision and where it was made.
 *
 * @param limits the limits that it was made under, which are smaller than the bucket's for a share
 */
public record Answer(Decision decision, Limits limits, Source source) {

    /** How long until the charge fits; 0 if it was granted. */
    public long retryAfterNanos() {
        return decision instanceof Decision.Refused refused ? refused.retryAfterNanos() : 0;
    }

    public enum Source {
        /** The bucket itself, or what this node remembers of it. */
        BUCKET,
        /** Tokens that this node took ahead. */
        LEASE,
        /** This node's share, while the store has failed. */
        SHARE
    }
}
