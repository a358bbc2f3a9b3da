package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.StoreControl;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.cluster.AbsentBuckets;
import dev.ratelimit.runtime.store.file.BucketFolder;
import dev.ratelimit.runtime.store.file.BucketSaver;
import dev.ratelimit.runtime.store.node.LocalShares;
import dev.ratelimit.runtime.store.node.NodeStore;
import dev.ratelimit.runtime.store.room.CheckedQuotas;
import dev.ratelimit.runtime.store.room.QuotaRoom;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A node's running store, with its periodic tasks and its folder. {@link Stores} puts it together. */
public final class Storage implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

    private final String kind;
    private Buckets buckets;
    private final StoreControl control;
    private final Board board;
    /** For work that may block. */
    private final PeriodicTasks tasks = new PeriodicTasks(2, new DefaultThreadFactory("rate-limit-tasks", true));
    /** Keeps the deadlines of writes, so it does nothing else. */
    private final PeriodicTasks ticks = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-ticks", true));

    private @Nullable NodeStore node;
    private @Nullable BucketFolder folder;
    private @Nullable SavableBuckets savable;
    private @Nullable SavableWrites unsent;
    private @Nullable CheckedQuotas quotas;
    private @Nullable AbsentBuckets absent;
    private volatile @Nullable BucketSaver saver;
    private Consumer<Consumer<SavedBucket>> scan = action -> {};
    private int reportedNodes;

    <S extends Buckets & StoreControl> Storage(String kind, S store, Board board) {
        this.kind = kind;
        this.buckets = store;
        this.control = store;
        this.board = board;
    }

    void sweepRegularly() {
        every(SWEEP_EVERY, control::sweep);
    }

    /** Keeps the deadlines of the node's writes from now on. */
    void run(NodeStore started) {
        node = started;
        ticks.every(NodeStore.TICK, started::tick);
    }

    /** Takes over the folder. */
    void saveTo(BucketFolder opened, SavableBuckets copies, SavableWrites writes) {
        folder = opened;
        savable = copies;
        unsent = writes;
    }

    void scanWith(Consumer<Consumer<SavedBucket>> allBuckets) {
        scan = allBuckets;
    }

    /** Visits the callers' buckets of the whole store, on any node. It blocks. */
    void forEachBucket(Consumer<SavedBucket> action) {
        scan.accept(action);
    }

    NodeStore node() {
        return requireNonNull(node);
    }

    /** @param inCluster null in any other store */
    void checkQuotas(QuotaRoom room, @Nullable AbsentBuckets inCluster) {
        absent = inCluster;
        quotas = new CheckedQuotas(buckets, room, inCluster != null ? inCluster::mayExist : this::isLoading);
        buckets = quotas;
    }

    /** The calls on a quota for whose count there was no room. */
    public long callsWithoutRoom() {
        return quotas == null ? 0 : quotas.callsWithoutRoom();
    }

    /** Runs a task that may block, until this closes. */
    void every(Duration period, Runnable task) {
        tasks.every(period, task);
    }

    /** Loads the folder, if there is one, and saves to it from now on. */
    void restore(SavableChanges changes, SteadyClock clock) {
        if (folder != null) {
            saver = BucketSaver.start(
                    folder, new BucketSaver.Contents(requireNonNull(savable), requireNonNull(unsent), changes), clock);
        }
        if (absent != null) {
            absent.started(this::isLoading, this::awaitsNodes);
        }
    }

    private boolean isLoading() {
        BucketSaver folders = saver;
        return folders != null && folders.mayLackBuckets();
    }

    private boolean awaitsNodes() {
        BucketSaver folders = saver;
        return folders != null && folders.awaitsNodes();
    }

    public Buckets buckets() {
        return buckets;
    }

    public StoreControl control() {
        return control;
    }

    boolean isUsable() {
        return node == null || node.isUsable();
    }

    Board board() {
        return board;
    }

    /** Reports the nanoseconds that each write to a cluster or a server took, from now on. */
    public void timeWrites(LongConsumer listener) {
        if (node != null) {
            node.timeWrites(listener);
        }
    }

    /** {@code none}, {@code local}, {@code clustered} or {@code remote}. */
    public String kind() {
        return kind;
    }

    /** Null except in an embedded cluster. */
    public @Nullable LocalShares localShares() {
        return node == null ? null : node.localShares();
    }

    /** What a folder would save. Null without a folder. */
    public @Nullable SavableBuckets savable() {
        return savable;
    }

    public StoreStatus status() {
        return control.status();
    }

    @Override
    @SuppressWarnings("try")
    public void close() {
        tasks.close();
        if (node != null) {
            node.finishWrites();
        }
        ticks.close();
        if (saver != null) {
            saver.beforeStoreCloses();
        }
        // They close in reverse: the store, the last save, the folder's lock.
        try (BucketFolder unusedLock = folder;
                BucketSaver unusedSaver = saver) {
            control.close();
        }
    }

    Storage announce(String where) {
        reportedNodes = status().nodes();
        LOG.infof("Rate limits are %s: %s %s", kind, nodes(reportedNodes), where);
        tasks.every(Duration.ofSeconds(1), () -> reportNodes(status().nodes()));
        return this;
    }

    private void reportNodes(int nodes) {
        if (nodes != reportedNodes) {
            reportedNodes = nodes;
            LOG.infof("Rate limit cluster has %s", nodes(nodes));
        }
    }

    private static String nodes(int count) {
        return count + (count == 1 ? " node" : " nodes");
    }
}
