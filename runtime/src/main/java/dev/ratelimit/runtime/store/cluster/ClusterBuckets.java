package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.cluster.cache.BucketCache;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.store.node.NodeStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A cluster node's side of saving: it saves its own copies, and loads a file into whichever nodes own the buckets now.
 *
 * <p>Infinispan drops a node's copies when it stops. So the closing thread notes them just before the node leaves, which takes
 * no disk, and every later call answers from that.
 */
public final class ClusterBuckets implements SavableBuckets {
    private static final int BATCH = 256;
    private static final int BATCHES_IN_FLIGHT = 4;
    private static final long LONGEST_BATCH_SECONDS = 10;

    private record AtLeaving(
            List<Map.Entry<BucketKey, StoredState>> copies,
            List<SavedBucket> unsent,
            List<Integer> members,
            boolean settled) {}

    private final ClusterStore store;
    private final int owners;
    private final NodeStore node;
    private volatile @Nullable AtLeaving atLeaving;

    private ClusterBuckets(ClusterStore store, int owners, NodeStore node) {
        this.store = store;
        this.owners = owners;
        this.node = node;
    }

    /** @param node stands in front of the store */
    public static ClusterBuckets of(ClusterStore store, int owners, NodeStore node) {
        ClusterBuckets buckets = new ClusterBuckets(store, owners, node);
        store.beforeLeaving(buckets::noteCopies);
        return buckets;
    }

    private void noteCopies() {
        List<Map.Entry<BucketKey, StoredState>> copies = new ArrayList<>();
        forEachCopy((key, stored) -> copies.add(Map.entry(key, stored)));
        List<SavedBucket> unsent = new ArrayList<>();
        node.forEachUnsent(unsent::add);
        atLeaving = new AtLeaving(copies, unsent, members(), isSettled());
    }

    @Override
    public void forEach(Consumer<SavedBucket> action) {
        AtLeaving noted = atLeaving;
        if (noted == null) {
            forEachCopy((key, stored) -> decode(key, stored).ifPresent(action));
            node.forEachUnsent(action);
        } else {
            noted.copies.forEach(copy -> decode(copy.getKey(), copy.getValue()).ifPresent(action));
            noted.unsent.forEach(action);
        }
    }

    private void forEachCopy(BiConsumer<BucketKey, StoredState> action) {
        store.caches().global().copies().forEach(action);
        store.caches().perKey().copies().forEach(action);
    }

    private static Optional<SavedBucket> decode(BucketKey key, StoredState stored) {
        try {
            return Optional.of(new SavedBucket(key, stored.state(), Codec.decodeDrained(stored.bytes())));
        } catch (FormatException ofANewerRelease) {
            return Optional.empty();
        }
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
        AtLeaving noted = atLeaving;
        return noted != null
                ? noted.members
                : store.peers().view().members().stream().map(Object::hashCode).toList();
    }

    @Override
    public boolean isSettled() {
        AtLeaving noted = atLeaving;
        return noted != null ? noted.settled : store.isSettled();
    }

    /** A node that has died stays in the view for some seconds, but the caches do not settle meanwhile. */
    @Override
    public boolean stillHoldsBucketsOf(List<Integer> earlierMembers) {
        return hasAnOwnerOfEach(earlierMembers) && store.awaitSettled() && hasAnOwnerOfEach(earlierMembers);
    }

    private boolean hasAnOwnerOfEach(List<Integer> earlierMembers) {
        List<Integer> present = members();
        long gone = earlierMembers.stream().filter(id -> !present.contains(id)).count();
        return gone < Math.min(owners, earlierMembers.size());
    }
}
