package dev.ratelimit.runtime.store.cluster;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.cluster.cache.BucketCache;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * A cluster node's side of saving: it saves its own copies, and loads a file into whichever nodes own the buckets now.
 */
public final class ClusterBuckets implements SavableBuckets {
    private static final int BATCH = 1024;
    private static final int BATCHES_IN_FLIGHT = 4;
    private static final long LONGEST_BATCH_SECONDS = 10;

    /** Each file has its own shift of time, so two saves of one state differ by a little. */
    private static final long SAME_TIME_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final ClusterStore store;
    private final Consumer<SavedBucket> onLoad;
    private volatile boolean hasReportedPauses;

    /** @param onLoad hears of each bucket before it is merged into the cluster, and of the paused ones that this node has taken over */
    public ClusterBuckets(ClusterStore store, Consumer<SavedBucket> onLoad) {
        this.store = store;
        this.onLoad = onLoad;
    }

    @Override
    public Changed trackChanges() {
        Map<BucketKey, StoredState> changed = new ConcurrentHashMap<>();
        store.caches().global().trackChanges(changed);
        store.caches().perKey().trackChanges(changed);
        return action -> changed.keySet().forEach(key -> decode(key, requireNonNull(changed.remove(key)), action));
    }

    @Override
    public void forEach(Consumer<SavedBucket> action) {
        store.caches().global().copies().forEach((key, stored) -> decode(key, stored, action));
        store.caches().perKey().copies().forEach((key, stored) -> decode(key, stored, action));
    }

    /** Does so once, when this node has its first copies. Nodes of an earlier release do not say what they have paused. */
    public void reportPausesOfOthers() {
        if (!hasReportedPauses && isSettled()) {
            hasReportedPauses = true;
            forEach(onLoad);
        }
    }

    /** Fetches the per-key buckets of all nodes. */
    public void forEachInCluster(Consumer<SavedBucket> action) {
        store.caches().perKey().forEachInCluster((key, stored) -> decode(key, stored, action));
    }

    private static void decode(BucketKey key, StoredState stored, Consumer<SavedBucket> action) {
        SavedBucket bucket = stored.readable(key);
        if (bucket != null) {
            action.accept(bucket);
        }
    }

    /** Whether this node's copy has all that the saved one has, so that there is nothing to send. */
    private boolean isHeld(SavedBucket saved) {
        BucketState held = store.localCopy(saved.key());
        return held != null
                && held.merge(saved.state().restored(-SAME_TIME_NANOS, 0)).equals(held);
    }

    /** A batch has the keys of one segment, so it has one primary owner even during a rebalance, and cannot deadlock. */
    @Override
    public void restore(Iterator<SavedBucket> buckets) {
        record Segment(BucketCache cache, int number) {}
        Map<Segment, List<SavedBucket>> batches = new HashMap<>();
        Deque<CompletableFuture<?>> inFlight = new ArrayDeque<>();
        BiConsumer<Segment, List<SavedBucket>> send = (segment, batch) -> {
            if (inFlight.size() == BATCHES_IN_FLIGHT) {
                await(inFlight.remove());
            }
            inFlight.add(segment.cache.restore(batch));
        };
        buckets.forEachRemaining(bucket -> {
            onLoad.accept(bucket);
            if (isHeld(bucket)) {
                return;
            }
            BucketCache cache = store.caches().of(bucket.key());
            Segment segment = new Segment(cache, cache.segmentOf(bucket.key()));
            List<SavedBucket> batch = batches.computeIfAbsent(segment, empty -> new ArrayList<>());
            batch.add(bucket);
            if (batch.size() == BATCH) {
                batches.remove(segment);
                send.accept(segment, batch);
            }
        });
        batches.forEach(send);
        inFlight.forEach(ClusterBuckets::await);
    }

    private static void await(CompletableFuture<?> batch) {
        try {
            batch.get(LONGEST_BATCH_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreUnavailableException();
        } catch (ExecutionException | TimeoutException e) {
            Logger.getLogger(ClusterBuckets.class).debug("A batch of saved buckets failed", e);
            throw new StoreUnavailableException();
        }
    }

    /** A member's address is a random UUID, so its hash code is the same on every node. */
    @Override
    public List<Integer> members() {
        return store.peers().view().members().stream().map(Object::hashCode).toList();
    }

    @Override
    public boolean isSettled() {
        return store.isSettled();
    }

    /** A node that has died stays in the view for some seconds, but the caches do not settle meanwhile. */
    @Override
    public boolean stillHoldsBucketsOf(List<Integer> earlierMembers) {
        return hasAnOwnerOfEach(earlierMembers) && store.awaitSettled() && hasAnOwnerOfEach(earlierMembers);
    }

    private boolean hasAnOwnerOfEach(List<Integer> earlierMembers) {
        List<Integer> present = members();
        long gone = earlierMembers.stream().filter(id -> !present.contains(id)).count();
        return gone < Math.min(store.owners(), earlierMembers.size());
    }
}
