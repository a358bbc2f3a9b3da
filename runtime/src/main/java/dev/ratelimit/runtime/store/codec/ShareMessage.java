package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.List;
import java.util.Map;

/** What nodes tell each other about local shares. Times are the cluster's. */
public sealed interface ShareMessage {
    /**
     * Asks a member for permission to use shares.
     *
     * @param sentNanos also names the round
     * @param policies a hash of the names of the policies that use shares
     * @param sinceNanos when the sender's present permission began, or {@code sentNanos} if it has none
     */
    record Hello(long sentNanos, long viewId, long policies, long sinceNanos, Claim claim) implements ShareMessage {}

    /**
     * @param recalls those in force, unless the asker has had its permission for a while
     * @param others likewise, the claims that the sender has heard. The nodes that made them may be gone
     */
    record HelloReply(long sentNanos, boolean agreed, Claim claim, Recalls recalls, List<HeardClaim> others)
            implements ShareMessage {}

    /** @param member the hash code of its address, which is the same on every node */
    record HeardClaim(int member, Claim claim) {}

    /** Tells a member to stop using these shares until the times given, and to report what it has used. */
    record RecallRequest(long id, List<Hold> holds) implements ShareMessage {}

    /** @param uses for each bucket of the recall, in order */
    record RecallReply(long id, List<List<Op.Use>> uses) implements ShareMessage {}

    /**
     * The sender may use one of so many parts of each bucket, up to that time. In a smaller cluster it may have used one of
     * {@code fewerParts}, up to {@code fewerUntilNanos}.
     *
     * @param untilByGroup the same end for each {@linkplain BucketRef#shareGroup group} of buckets that it has asked for. It is empty
     *     in a claim on all buckets, which is what an earlier release makes
     */
    record Claim(int parts, long untilNanos, int fewerParts, long fewerUntilNanos, Map<Integer, Long> untilByGroup) {
        public Claim(int parts, long untilNanos, int fewerParts, long fewerUntilNanos) {
            this(parts, untilNanos, fewerParts, fewerUntilNanos, Map.of());
        }

        public Claim on(Map<Integer, Long> groups) {
            return new Claim(parts, untilNanos, fewerParts, fewerUntilNanos, groups);
        }

        /** Long ago if the sender has not asked for that group. */
        public long untilNanos(int group) {
            return untilByGroup.isEmpty() || group == BucketRef.ANY_SHARE_GROUP
                    ? untilNanos
                    : untilByGroup.getOrDefault(group, -Limit.FOREVER);
        }
    }

    record Hold(BucketKey key, long untilNanos) {}

    /** @param allUntilNanos the end of all recalls that are not listed */
    record Recalls(long allUntilNanos, List<Hold> holds) {
        public static final Recalls NONE = new Recalls(0, List.of());
    }
}
