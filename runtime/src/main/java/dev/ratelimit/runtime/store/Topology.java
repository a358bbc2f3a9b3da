package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The nodes that use one {@link Backend}, and which of its parts this node can reach. All methods are cheap. */
public interface Topology {

    /** For so long, the nodes on one side of a split leave the other side's part of a limit unused. */
    Duration LONGEST_ON_ONE_SIDE = Duration.ofMinutes(1);

    /**
     * How many nodes there are.
     *
     * @param reachable those that this one can reach now, itself included
     * @param dividing those that divide a limit between them when the store fails. At least one
     * @param missing those that may be admitting calls on the other side of a split
     */
    record Nodes(int reachable, int dividing, int missing) {

        /** The part of these limits that the nodes on this side may use. */
        public Limits onThisSide(Limits limits) {
            return missing == 0 ? limits : limits.part(reachable, reachable + missing);
        }
    }

    Nodes nodes();

    /** False while this node must not trust the store, as on the small side of a split. */
    boolean isUsable();

    /** Why it is not usable, for the log; null while that is no cause for a warning yet. */
    @Nullable
    String whyUnusable();

    /** Names the nodes that a write to this key needs. Keys with equal owners fail and recover together. */
    Object ownersOf(BucketKey key);

    /**
     * Whether one of those has fallen silent, as opposed to being slow. To find out, the store has to be asked every few
     * milliseconds while a write waits.
     */
    boolean isSilent(BucketKey key);

    /** Whether a write failed for a reason of its bucket's own, so that its owners' other buckets are still good. */
    boolean isFaultOfOneBucket(Throwable cause);
}
