package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.AdminChannel;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Exchange;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.cluster.cache.ClusterCaches;
import dev.ratelimit.runtime.store.cluster.cache.PendingWrite;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import dev.ratelimit.runtime.store.cluster.eviction.Evictor;
import dev.ratelimit.runtime.store.cluster.jgroups.BindAddress;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.Membership;
import dev.ratelimit.runtime.store.codec.FormatException;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Buckets in two distributed caches: the global ones, which are never evicted, and the per-key ones.
 *
 * <p>A write runs under the key's lock at its primary owner, then again on each backup. Per-key writes go through the
 * {@link WriteBatcher}. The calling thread only queues a message, or does the arithmetic if this node is the owner. Answers complete
 * on Infinispan's and JGroups' threads, where what follows must not block.
 */
public final class ClusterStore implements SharedStore {

    private static final Duration LONGEST_HANDOVER = Duration.ofSeconds(10);
    private static final Duration HANDOVER_POLL = Duration.ofMillis(10);
    private static final Duration WARN_OF_MISSING_PEERS = Duration.ofSeconds(30);

    private final ClusterSettings settings;
    private final SteadyClock clock;
    private final Membership membership;
    private final ClusterChannel channel;
    private final ClusterCaches caches;
    private final Evictor evictor;
    private final WriteBatcher batcher;
    private final ScheduledExecutorService batchThread = new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory("rate-limit-batches", true), new ThreadPoolExecutor.DiscardPolicy());
    private final PeriodicTasks tasks = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-cluster", true));
    private final AtomicBoolean closed = new AtomicBoolean();
    private final long startedNanos;
    private volatile boolean wasCutOff;
    private volatile Runnable beforeLeaving = () -> {};

    private ClusterStore(ClusterSettings settings, InetAddress address, SteadyClock clock) {
        this.settings = settings;
        this.clock = clock;
        membership = new Membership(clock, settings.expectedNodes());
        channel = new ClusterChannel(settings, address, clock, membership);
        caches = ClusterCaches.start(settings, channel);
        startedNanos = clock.nanos();
        evictor = new Evictor(caches.perKey().copies(), settings.maxKeys(), clock);
        tasks.every(Evictor.EVERY, evictor::trim);
        tasks.every(WallClockVote.EVERY, WallClockVote.start(channel.peers(), clock)::announce);
        batcher = new WriteBatcher(
                caches.perKey()::apply,
                System::nanoTime,
                (nanos, task) -> batchThread.schedule(task, nanos, TimeUnit.NANOSECONDS));
    }

    /**
     * Joins the cluster, or starts one, and returns once this node has its share of the buckets and the cluster's time.
     *
     * @throws IllegalStateException for settings that cannot work, with the property and how to fix it
     */
    public static ClusterStore start(ClusterSettings settings, SteadyClock clock) {

        InetAddress address = BindAddress.check(settings, BindAddress::hostAddresses);
        BindAddress.checkPort(address, settings.port());
        return ClusterCaches.withOwnLoader(() -> {
            ClusterStore store = new ClusterStore(settings, address, clock);
            WarmUp.run(store, clock);
            return store;
        });
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        return key.isGlobal() || closed.get()
                ? applyAlone(key, write)
                : batcher.apply(caches.perKey().ownersOf(key).get(0), key, write);
    }

    @Override
    public CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
        PendingWrite pending = new PendingWrite(key, write);
        caches.of(key).apply(List.of(pending));
        return pending;
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return caches.of(key).ownersOf(key);
    }

    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return cause instanceof FormatException;
    }

    /** A node that was cut off waits until its caches have merged too. What it wrote to its own copies before could be lost. */
    @Override
    public boolean isUsable() {
        if (closed.get() || !membership.areEnough(nodes())) {
            wasCutOff = true;
        } else if (wasCutOff) {
            int merged = Math.min(caches.global().members(), caches.perKey().members());
            wasCutOff = !membership.areEnough(merged)
                    || 2 * merged <= nodes()
                    || caches.global().isMerging()
                    || caches.perKey().isMerging();
        }
        return !wasCutOff;
    }

    @Override
    public @Nullable String whyUnusable() {
        if (membership.hasFormed()) {
            return membership.areEnough(nodes()) ? null : "this node sees fewer than half of the cluster";
        }
        if (clock.nanos() - startedNanos < WARN_OF_MISSING_PEERS.toNanos()) {
            return null;
        }
        return "after %d s this node has found only %d of quarkus.rate-limit.cluster.expected-nodes=%d nodes, itself included. It looks for them at %s"
                .formatted(
                        WARN_OF_MISSING_PEERS.toSeconds(),
                        nodes(),
                        settings.expectedNodes(),
                        settings.members().stream()
                                .map(seed -> seed.getHostString() + ":" + seed.getPort())
                                .collect(Collectors.joining(", ")));
    }

    @Override
    public boolean hasEarlierRelease() {
        return peers().hasEarlierRelease();
    }

    @Override
    public boolean isSilent(BucketKey key) {
        // All are asked, so that the silence of each is counted from now.
        return caches.of(key).membersOwning(key).stream()
                        .filter(peers()::isSilent)
                        .count()
                > 0;
    }

    @Override
    public @Nullable BucketState localCopy(BucketRef bucket) {
        StoredState copy = caches.of(bucket.key()).copies().get(bucket.key());
        try {
            return copy == null ? null : copy.state();
        } catch (FormatException ofANewerRelease) {
            return null;
        }
    }

    @Override
    public Limits onThisSide(Limits limits) {
        int missing = membership.missing();
        int nodes = nodes();
        return missing == 0 ? limits : limits.part(nodes, nodes + missing);
    }

    @Override
    public int nodes() {
        return membership.nodes();
    }

    @Override
    public int fallbackNodes() {
        return membership.fallbackNodes();
    }

    @Override
    public long keys() {
        return caches.perKey().copies().count();
    }

    @Override
    public long evictions() {
        return evictor.evicted();
    }

    @Override
    public Exchange openExchange(Exchange.Participant participant) {
        return PeerExchange.open(peers(), participant);
    }

    @Override
    public AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        return PeerAdminChannel.open(peers(), this::isUsable, replica);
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

    /** Leaves once the other owners have their copies, which they may lack just after another node came or went. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            try {
                awaitSettled();
                beforeLeaving.run();
            } finally {
                leave();
            }
        }
    }

    void beforeLeaving(Runnable action) {
        beforeLeaving = action;
    }

    /** Says whether the caches have settled. A node that is alone does not wait. */
    boolean awaitSettled() {
        long deadline = System.nanoTime() + LONGEST_HANDOVER.toNanos();
        while (nodes() > 1
                && !isSettled()
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(HANDOVER_POLL.toNanos());
        }
        return isSettled();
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
