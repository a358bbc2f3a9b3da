package dev.ratelimit.runtime.store;

import dev.ratelimit.StoreUnavailableException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** What saving to a file needs of a store. Methods may block, and calls go on meanwhile. The defaults are a single node's. */
public interface SavableBuckets {
    interface Changed {
        /** Visits the buckets that have changed since the last call, also after the store has closed. */
        void drain(Consumer<SavedBucket> action);
    }

    /** To be called once. Changes before it are not noted. */
    Changed trackChanges();

    /** Visits the buckets that this node holds. */
    void forEach(Consumer<SavedBucket> action);

    /**
     * {@linkplain BucketState#merge Merges} each into the store.
     *
     * @throws StoreUnavailableException if only some may have arrived
     */
    void restore(Iterator<SavedBucket> buckets);

    /** An id for each node of the cluster. A node gets a new one at each start. */
    default List<Integer> members() {
        return List.of();
    }

    /** Whether every bucket has all its copies, and none is on the move. */
    default boolean isSettled() {
        return true;
    }

    /** Whether so many of these earlier {@link #members} still run that every bucket of theirs has kept a copy. */
    default boolean stillHoldsBucketsOf(List<Integer> earlierMembers) {
        return false;
    }
}
