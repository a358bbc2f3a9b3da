package dev.ratelimit.runtime.store.remote;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Causes;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.room.Evictor;
import dev.ratelimit.runtime.store.room.QuotaRoom;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Buckets on a server. A write reads the bucket, runs on this node, and stores the result if nobody else has
 * meanwhile; otherwise it starts over. A node sends one write per bucket at a time, so only nodes contend.
 *
 * <p>Once a second, a thread of its own <em>beats</em>, which is to read the server's time and note this node in the
 * {@link NodeList}. The store is usable from a beat that works until a beat or a connection fails.
 */
public final class RemoteStore implements Backend, Topology {

    private static final Duration LONGEST_START = Duration.ofSeconds(10);
    private static final Duration LONGEST_LEAVE = Duration.ofSeconds(2);

    /** An outage ends the sweeps well before so many have failed in a row. */
    private static final int FAILED_SWEEPS_TO_WARN = 30;

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("rate-limit-remote", true));
    private final Connection connection;
    private final int expectedNodes;
    private final Timeouts timeouts;
    private final long timeoutNanos;
    private final SteadyClock clock;
    private final NodeList nodeList;
    private final RemoteBoard board;
    private final BeatFailures failures;
    private final ServerBuckets buckets;
    private final Evictor evictor;
    private final PeriodicTasks evictions =
            new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-evictions", true));
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicInteger failedSweeps = new AtomicInteger();
    private volatile boolean hasTime;
    private volatile boolean started;
    private volatile @Nullable ServerException unfit;
    private volatile long lastReadNanos = System.nanoTime() - Limit.FOREVER;

    private RemoteStore(RemoteServer server, int expectedNodes, long maxKeys, Timeouts timeouts, SteadyClock clock) {
        this.connection = new Connection(server);
        this.expectedNodes = expectedNodes;
        this.timeouts = timeouts;
        this.timeoutNanos = timeouts.fast().toNanos();
        this.buckets = new ServerBuckets(connection);
        this.evictor = new Evictor(buckets, maxKeys, clock);
        this.clock = clock;
        this.nodeList = new NodeList(connection, clock);
        this.board = new RemoteBoard(connection, nodeList, timeouts.fast());
        this.failures = new BeatFailures(server.toString());
    }

    /**
     * Returns when the server has been reached, or has been tried.
     *
     * @param expectedNodes the fewest nodes that divide a limit when the server fails
     * @param timeouts how long a write keeps trying
     * @throws ServerException if the server is {@linkplain ServerException.Kind#UNFIT unfit}
     */
    public static RemoteStore start(
            RemoteServer server, int expectedNodes, long maxKeys, Timeouts timeouts, SteadyClock clock) {
        RemoteStore store = new RemoteStore(server, expectedNodes, maxKeys, timeouts, clock);
        store.runForAtMost(LONGEST_START, store::beat);
        store.started = true;
        ServerException unfit = store.unfit;
        if (unfit != null) {
            store.close();
            throw unfit;
        }
        store.thread.scheduleWithFixedDelay(
                store::beat, NodeList.BEAT.toMillis(), NodeList.BEAT.toMillis(), TimeUnit.MILLISECONDS);
        store.evictions.every(NodeList.BEAT, store::sweep);
        return store;
    }

    public QuotaRoom quotaRoom() {
        return evictor.quotaRoom();
    }

    /** Visits every per-key bucket on the server. It blocks. */
    public void forEach(Consumer<SavedBucket> action) {
        buckets.dropIf(1, held -> {
            action.accept(new SavedBucket(held.key(), held.state(), held.drained()));
            return false;
        });
    }

    public Board board() {
        return board;
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        // A flood of refusals would be a flood of writes to the server's disk.
        Write untouching = new Write(
                write.limits(),
                write.nowNanos(),
                write.stamp(),
                false,
                write.ops(),
                write.own(),
                write.quotaGroup(),
                0);
        long sentNanos = System.nanoTime();
        return afterOthers(write)
                .thenCompose(turn -> connection.call(server -> attempt(server, key, untouching, sentNanos)));
    }

    /**
     * Calls that have piled up without a lease would be written back to back, and a node further from the server would never
     * get a write in between. So such a write first leaves a gap, in which each of the others has time for one.
     */
    private CompletableFuture<Boolean> afterOthers(Write write) {
        long longest = Math.min(3L * nodeList.others().size() * nodeList.longestRoundTripNanos(), timeoutNanos / 10);
        if (longest <= 0 || write.ops().size() < 2 || write.ops().stream().anyMatch(Op.Lease.class::isInstance)) {
            return completedFuture(true);
        }
        return new CompletableFuture<Boolean>()
                .completeOnTimeout(true, ThreadLocalRandom.current().nextLong(longest), TimeUnit.NANOSECONDS);
    }

    private CompletableFuture<@Nullable BucketState> attempt(
            RemoteServer server, BucketKey key, Write write, long sentNanos) {
        RemoteServer.Space space = key.isGlobal() ? RemoteServer.Space.GLOBAL : RemoteServer.Space.PER_KEY;
        return server.read(space, key.toBytes()).thenCompose(read -> {
            lastReadNanos = System.nanoTime();
            BucketState met = read == null ? null : Codec.decodeState(read.value());
            Write.Result result = write.applyTo(met);
            clock.catchUp(result.state().atNanos());
            if (!result.mustStore()) {
                return completedFuture(met);
            }
            if (System.nanoTime() - sentNanos > timeouts.nanosFor(write.limits())) {
                return failedFuture(new TimeoutException("no write within store.timeout"));
            }
            Duration lifespan = KEPT_WHEN_FULL.plusNanos(
                    result.state().emptyAtNanos() - result.state().atNanos());
            return server.replace(space, key.toBytes(), read, Codec.encode(result.state(), result.drained()), lifespan)
                    .thenCompose(stored -> stored ? completedFuture(met) : attempt(server, key, write, sentNanos));
        });
    }

    @Override
    public @Nullable BucketState localCopy(BucketKey key) {
        return null;
    }

    /** The server's estimate at the last sweep, and what this node has evicted. */
    @Override
    public Size size() {
        return new Size(buckets.lastCount(), evictor.evicted());
    }

    /** The server expires the entries, so this only counts and evicts them. */
    @Override
    public void sweep() {
        try {
            if (isUsable()) {
                evictor.trim();
            }
            failedSweeps.set(0);
        } catch (RuntimeException e) {
            LOG.logf(
                    failedSweeps.incrementAndGet() == FAILED_SWEEPS_TO_WARN ? Logger.Level.WARN : Logger.Level.DEBUG,
                    "The buckets on %s cannot be counted or evicted, so store.max-keys does not apply: %s",
                    connection.server,
                    ServerException.withoutLogin(e).getMessage());
        }
    }

    @Override
    public CompletionStage<Void> clear() {
        return CompletableFuture.runAsync(
                () -> Stream.of(RemoteServer.Space.values())
                        .forEach(space -> connection.server.entries(space).removeIf(1, (key, value) -> true)),
                thread);
    }

    /** If the goodbye is lost, the others count this node for a while, which errs on the safe side. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            evictions.close();
            runForAtMost(LONGEST_LEAVE, nodeList::leave);
            thread.shutdownNow();
            connection.server.close();
        }
    }

    @Override
    public Nodes nodes() {
        return new Nodes(nodeList.others().size() + 1, Math.max(expectedNodes, nodeList.counted()), 0);
    }

    @Override
    public boolean isUsable() {
        return connection.isConnected() && hasTime && !closed.get();
    }

    @Override
    public String whyUnusable() {
        return connection.whyDisconnected();
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return connection;
    }

    @Override
    public boolean isSilent(BucketKey key) {
        return false;
    }

    /** A bucket can time out by itself, because too many nodes want it. The server then keeps answering reads. */
    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return isUsable() && System.nanoTime() - lastReadNanos < timeoutNanos / 2;
    }

    private void beat() {
        if (closed.get() || failures.skipBeat()) {
            return;
        }
        try {
            if (!connection.isConnected()) {
                hasTime = false;
                connection.connect();
            }
            nodeList.beat();
            hasTime = true;
            failures.clear();
            board.storeReport();
        } catch (RuntimeException e) {
            connection.disconnect();
            if (!started && ServerException.is(ServerException.Kind.UNFIT, e)) {
                unfit = (ServerException) Causes.unwrap(e);
            } else if (!closed.get()) {
                failures.add(Causes.unwrap(e));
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
