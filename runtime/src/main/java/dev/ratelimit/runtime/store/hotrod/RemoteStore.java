package dev.ratelimit.runtime.store.hotrod;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.AdminChannel;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Exchange;
import dev.ratelimit.runtime.store.RemoteStores;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.ServerStatistics;
import org.infinispan.client.hotrod.exceptions.TransportException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Buckets on an Infinispan Server. A write reads the bucket, runs on this node, and stores the result if nobody else has
 * meanwhile; otherwise it starts over. The client sends one write per bucket at a time, so only nodes contend.
 *
 * <p>One thread does all that blocks: it opens the caches and beats. The store is usable from a beat that works until a beat
 * or a connection fails, after which the caches are opened anew, since the server may have come back without them.
 */
public final class RemoteStore implements SharedStore {
    private static final Duration LONGEST_START = Duration.ofSeconds(10);
    private static final Duration LONGEST_LEAVE = Duration.ofSeconds(2);
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("rate-limit-remote", true));
    private final RemoteCacheManager client;
    private final RemoteStores.Options options;
    private final SteadyClock clock;
    private final NodeList nodeList;
    private final BeatFailures failures;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable RemoteCaches caches;
    private volatile long keys;
    private volatile long lastReadNanos = System.nanoTime() - Limit.FOREVER;

    private RemoteStore(RemoteCacheManager client, RemoteStores.Options options, SteadyClock clock) {
        this.client = client;
        this.options = options;
        this.clock = clock;
        this.nodeList = new NodeList(clock);
        this.failures = new BeatFailures(options.client());
    }

    /** Returns when the server has been reached, or has been tried. The client stays the caller's to close. */
    public static RemoteStore start(RemoteCacheManager client, RemoteStores.Options options, SteadyClock clock) {
        RemoteStore store = new RemoteStore(client, options, clock);
        store.runForAtMost(LONGEST_START, store::beat);
        store.thread.scheduleWithFixedDelay(
                store::beat, NodeList.BEAT.toMillis(), NodeList.BEAT.toMillis(), TimeUnit.MILLISECONDS);
        return store;
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        // Reading already counts as use against eviction, so a refusal need not be stored.
        Write untouching = new Write(write.limits(), write.nowNanos(), write.stamp(), false, write.ops(), write.own());
        long sentNanos = System.nanoTime();
        return afterOthers(write)
                .thenCompose(turn -> withCaches(open -> attempt(open.of(key), key.toBytes(), untouching, sentNanos)));
    }

    /** The client logs an error for every operation that finds no server, so after one such only the beat goes on trying. */
    <T> CompletableFuture<T> withCaches(Function<RemoteCaches, CompletableFuture<T>> operation) {
        return opened().thenCompose(operation).whenComplete((result, failure) -> {
            if (failure != null && failure.getCause() instanceof TransportException) {
                caches = null;
            }
        });
    }

    /**
     * Calls that have piled up without a lease would be written back to back, and a node further from the server would never
     * get a write in between. So such a write first leaves a gap, in which each of the others has time for one.
     */
    private CompletableFuture<Boolean> afterOthers(Write write) {
        long longest = Math.min(
                3L * (nodes() - 1) * nodeList.longestRoundTripNanos(),
                options.timeout().toNanos() / 10);
        if (longest <= 0 || write.ops().size() < 2 || write.ops().stream().anyMatch(Op.Lease.class::isInstance)) {
            return completedFuture(true);
        }
        return new CompletableFuture<Boolean>()
                .completeOnTimeout(true, ThreadLocalRandom.current().nextLong(longest), TimeUnit.NANOSECONDS);
    }

    private CompletableFuture<@Nullable BucketState> attempt(
            VersionedCache cache, byte[] key, Write write, long sentNanos) {
        return cache.read(key).thenCompose(read -> {
            lastReadNanos = System.nanoTime();
            BucketState met = read == null ? null : Codec.decodeState(read.getValue());
            Write.Result result = write.applyTo(met);
            clock.catchUp(result.state().atNanos());
            if (!result.mustStore()) {
                return completedFuture(met);
            }
            if (System.nanoTime() - sentNanos > options.timeout().toNanos()) {
                return CompletableFuture.failedFuture(new TimeoutException("no write within store.timeout"));
            }
            Duration lifespan = KEPT_WHEN_FULL.plusNanos(
                    result.state().emptyAtNanos() - result.state().atNanos());
            return cache.replace(key, read, Codec.encode(result.state()), lifespan)
                    .thenCompose(stored -> stored ? completedFuture(met) : attempt(cache, key, write, sentNanos));
        });
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return this;
    }

    /** A bucket can time out by itself, because too many nodes want it. The server then keeps answering reads. */
    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return isUsable()
                && System.nanoTime() - lastReadNanos < options.timeout().toNanos() / 2;
    }

    @Override
    public boolean isUsable() {
        return caches != null && !closed.get();
    }

    @Override
    public int nodes() {
        return nodeList.present();
    }

    @Override
    public int fallbackNodes() {
        return Math.max(options.expectedNodes(), nodeList.counted());
    }

    /** The server's estimate at the last sweep. */
    @Override
    public long keys() {
        return keys;
    }

    /** Hot Rod does not report them. */
    @Override
    public long evictions() {
        return 0;
    }

    @Override
    public Exchange openExchange(Exchange.Participant participant) {
        Exchange exchange = new ServerExchange(this, participant);
        exchange.send();
        return exchange;
    }

    @Override
    public AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        AdminChannel channel = new ServerAdminChannel(this, nodeList, options.timeout(), replica);
        channel.poll();
        return channel;
    }

    /** The server expires the entries, so this only counts them. */
    @Override
    public void sweep() {
        opened().thenCompose(open -> open.perKey().cache().serverStatisticsAsync())
                .thenAccept(statistics -> keys = Math.max(
                        0,
                        Long.parseLong(Objects.requireNonNullElse(
                                statistics.getStatistic(ServerStatistics.CLUSTER_APPROXIMATE_ENTRIES_UNIQUE),
                                statistics.getStatistic(ServerStatistics.APPROXIMATE_ENTRIES_UNIQUE)))))
                .exceptionally(failure -> {
                    LOG.debug("The server has not told how many buckets it holds", failure);
                    return null;
                })
                .join();
    }

    @Override
    public CompletionStage<Void> clear() {
        return opened().thenCompose(open -> CompletableFuture.allOf(
                open.global().cache().clearAsync(), open.perKey().cache().clearAsync()));
    }

    /** If the goodbye is lost, the others count this node for a while, which errs on the safe side. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            runForAtMost(LONGEST_LEAVE, () -> nodeList.leave(opened().join().global()));
            thread.shutdownNow();
        }
    }

    private CompletableFuture<RemoteCaches> opened() {
        RemoteCaches open = caches;
        return open != null
                ? completedFuture(open)
                : CompletableFuture.failedFuture(new IOException("the server is out of reach"));
    }

    private void beat() {
        if (closed.get() || failures.skipBeat()) {
            return;
        }
        try {
            RemoteCaches open = Objects.requireNonNullElseGet(caches, () -> RemoteCaches.open(client, options));
            nodeList.beat(open.global());
            // Fails if somebody has removed this cache alone.
            open.perKey().read(new byte[1]).join();
            caches = open;
            failures.clear();
        } catch (RuntimeException e) {
            caches = null;
            if (!closed.get()) {
                failures.add(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
            }
        }
    }

    private void runForAtMost(Duration patience, Runnable task) {
        Future<?> running = thread.submit(task);
        try {
            running.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Going on without the server", e);
        }
    }
}
