package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.Startup;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.cluster.cache.ClusterCaches;
import dev.ratelimit.runtime.store.cluster.cache.PendingWrite;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import dev.ratelimit.runtime.store.cluster.jgroups.BindAddress;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.Membership;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.store.room.Evictor;
import dev.ratelimit.runtime.store.room.QuotaRoom;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Buckets in two distributed caches: the global ones, which are never evicted, and the per-key ones.
 *
 * <p>A write runs under the key's lock at its primary owner, which sends the result to each backup. Per-key writes go through the
 * {@link WriteBatcher}. The calling thread only queues a message, or does the arithmetic if this node is the owner. Answers complete
 * on Infinispan's and JGroups' threads, where what follows must not block.
 */
public final class ClusterStore implements Backend {

    private static final Duration LONGEST_REBALANCE = Duration.ofSeconds(10);
    private static final Duration REBALANCE_POLL = Duration.ofMillis(10);

    private final SteadyClock clock;
    private final int owners;
    private final Membership membership;
    private final ClusterChannel channel;
    private final ClusterCaches caches;
    private final ClusterTopology topology;
    private final Board board;
    private final TurnToLeave turn;
    private final AbsentBuckets absent;
    private final Evictor evictor;
    private final WriteBatcher batcher;
    private final ScheduledExecutorService batchThread = new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory("rate-limit-batches", true), new ThreadPoolExecutor.DiscardPolicy());
    private final PeriodicTasks tasks = new PeriodicTasks(2, new DefaultThreadFactory("rate-limit-cluster", true));
    private final AtomicBoolean closed = new AtomicBoolean();

    private ClusterStore(ClusterSettings settings, InetAddress address, SteadyClock clock) {

        this.clock = clock;
        owners = settings.owners();
        membership = new Membership(clock, settings.expectedNodes());
        channel = new ClusterChannel(settings, address, clock, membership);
        caches = ClusterCaches.start(settings, channel, clock);
        topology = new ClusterTopology(settings, membership, caches, channel.peers(), clock);
        board = new PeerBoard(channel.peers());
        turn = new TurnToLeave(board, channel.peers(), this::isSettled);
        absent = new AbsentBuckets(board, () -> membership.fallbackNodes() - nodes() >= owners, this::isSettled);
        tasks.every(AbsentBuckets.EVERY, absent::check);
        evictor = new Evictor(caches.perKey().copies(), settings.maxKeys(), clock);
        tasks.every(Evictor.EVERY, evictor::trim);
        tasks.every(WallClockVote.EVERY, WallClockVote.start(board, channel.peers(), clock)::announce);
        batcher = new WriteBatcher(
                caches.perKey()::apply,
                System::nanoTime,
                (nanos, task) -> batchThread.schedule(task, nanos, TimeUnit.NANOSECONDS));
    }

    /**
     * Joins the cluster, or starts one, and returns once this node has its copies of the buckets and the cluster's time.
     *
     * @throws IllegalStateException for settings that cannot work, with the property and how to fix it
     */
    public static ClusterStore start(ClusterSettings settings, SteadyClock clock) {

        InetAddress address = BindAddress.check(settings, BindAddress::hostAddresses);
        BindAddress.checkPort(address, settings.port());
        return ClusterCaches.withOwnLoader(() -> {
            try (Startup startup = new Startup()) {
                ClusterStore store = startup.add(new ClusterStore(settings, address, clock), ClusterStore::close);
                WarmUp.run(store, clock);
                return startup.done(store);
            }
        });
    }

    /** A probe is likely to hang, and would hold up a batch. */
    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write sent) {
        Write write = Write.lasts(sent.limits(), sent.ops())
                ? sent.inEpoch(caches.of(key).epoch())
                : sent;
        if (!key.isGlobal() && !write.isProbe() && !closed.get()) {
            return batcher.apply(caches.perKey().ownersOf(key).get(0), key, write);
        }
        PendingWrite pending = new PendingWrite(key, write);
        caches.of(key).apply(List.of(pending));
        return pending;
    }

    @Override
    public @Nullable BucketState localCopy(BucketKey key) {
        StoredState copy = caches.of(key).copies().get(key);
        try {
            return copy == null ? null : copy.state();
        } catch (FormatException ofANewerRelease) {
            return null;
        }
    }

    @Override
    public Size size() {
        return new Size(caches.perKey().copies().count(), evictor.evicted());
    }

    @Override
    public void sweep() {
        long fullSince = clock.nanos() - KEPT_WHEN_FULL.toNanos();
        caches.global().copies().dropFullSince(fullSince);
        caches.perKey().copies().dropFullSince(fullSince);
    }

    @Override
    public CompletionStage<Void> clear() {
        try {
            return CompletableFuture.allOf(
                    caches.global().clear(), caches.perKey().clear());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Leaves once the nodes that stay have a copy of every bucket. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            topology.close();
            try {
                caches.beginStop();
                turn.await();
            } finally {
                leave();
            }
        }
    }

    public AbsentBuckets absentBuckets() {
        return absent;
    }

    public QuotaRoom quotaRoom() {
        return evictor.quotaRoom();
    }

    /** Says whether the caches have settled. A node that is alone does not wait. */
    boolean awaitSettled() {
        long deadline = System.nanoTime() + LONGEST_REBALANCE.toNanos();
        while (nodes() > 1
                && !isSettled()
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(REBALANCE_POLL.toNanos());
        }
        return isSettled();
    }

    public Topology topology() {
        return topology;
    }

    public Board board() {
        return board;
    }

    public int nodes() {
        return membership.nodes();
    }

    public Peers peers() {
        return channel.peers();
    }

    boolean isSettled() {
        return caches.global().isSettled(nodes()) && caches.perKey().isSettled(nodes());
    }

    ClusterCaches caches() {
        return caches;
    }

    int owners() {
        return owners;
    }

    ClusterChannel channel() {
        return channel;
    }

    private void leave() {
        try {
            channel.sayGoodbye();
            caches.stop();
        } finally {
            batchThread.shutdownNow();
            tasks.close();
            channel.channel().close();
        }
    }
}
