package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Several nodes with the production store client and limiter, over a store that delays, reorders and repeats. Its keys
 * have several owners, each of which can fail by itself.
 */
public final class Simulation implements Backend, Topology {

    public enum Fault {
        /** The store says that it cannot be used, so nothing is sent. */
        UNUSABLE,
        LOSES_WRITES,
        /** Writes land at once, and their answers never come. */
        LOSES_ANSWERS,
        /** Writes land, and are answered, when the owner recovers. */
        FROZEN,
        /** The same, and the store knows that the owner is not just slow. */
        SILENT
    }

    private final Map<Object, Fault> faults = new HashMap<>();
    private final List<Runnable> frozenWrites = new ArrayList<>();

    public final FakeTime time = new FakeTime();
    public final List<NodeStore> clients = new ArrayList<>();
    public final List<Limiter> nodes = new ArrayList<>();
    public final Map<BucketKey, BucketState> buckets = new HashMap<>();
    public final Random random;
    public long maxDelayNanos = MILLI;
    public int owners = 3;
    public double repeats;
    public boolean nodesHoldCopies;
    public long writes;
    /** Whether writes land and are answered before {@link #apply} returns, as on the node that owns the bucket. */
    public boolean answersAtOnce;

    private final List<NodeStore> dead = new ArrayList<>();
    /** Runs a write as the store would, and gives the state to keep. */
    public BiFunction<Write, BucketState, BucketState> owner =
            (write, met) -> write.applyTo(met).state();

    public Simulation(long seed, int size, DecisionListener... listeners) {
        this(seed, size, Timeouts.both(Duration.ofMillis(500)), listeners);
    }

    public Simulation(long seed, int size, Timeouts timeouts, DecisionListener... listeners) {
        random = new Random(seed);
        for (int i = 0; i < size; i++) {
            NodeStore client = new NodeStore(this, this, null, time, timeouts, 10_000, random);
            clients.add(client);
            nodes.add(new Limiter(client, () -> size, time, time, Rules.CALLERS, List.of(listeners), 10_000));
        }
        tick();
    }

    public NodeStore client(int node) {
        return clients.get(node);
    }

    /** The node sends nothing more by itself. */
    public void kill(int node) {
        dead.add(clients.get(node));
    }

    private void tick() {
        clients.stream().filter(client -> !dead.contains(client)).forEach(NodeStore::tick);
        time.at(time.nanos() + NodeStore.TICK.toNanos(), this::tick);
    }

    public void fail(Fault fault) {
        IntStream.range(0, owners).forEach(owner -> fail(owner, fault));
    }

    public void fail(Object owner, Fault fault) {
        faults.put(owner, fault);
    }

    public void recover() {
        faults.clear();
        frozenWrites.forEach(this::later);
        frozenWrites.clear();
    }

    /** The tokens in use in a caller's bucket, as that node reads them. */
    public long used(int node, Rules rules, long caller) {
        BucketRef bucket = rules.bucket(caller, time);
        return finish(clients.get(node).apply(bucket, new Op.Read(), InProgress.NONE))
                .levels()
                .get(0)
                .roundedUp();
    }

    /** Plans calls at random times on random nodes. */
    public void offer(long from, long until, long perSecond, Consumer<Limiter> call) {
        for (long n = 0; n < (until - from) * perSecond / SECOND; n++) {
            time.at(from + random.nextLong(until - from), () -> call.accept(nodes.get(random.nextInt(nodes.size()))));
        }
    }

    public LimitResult call(int node, List<LimitRequest> requests) {
        return finish(nodes.get(node).acquire(requests, Origin.NOWHERE));
    }

    public <T> T finish(CompletableFuture<T> future) {
        for (int i = 0; i < 10_000 && !future.isDone(); i++) {
            time.advance(MILLI);
        }
        return future.getNow(null);
    }

    @Override
    public CompletionStage<BucketState> apply(BucketKey key, Write sent) {
        writes++;
        CompletableFuture<BucketState> answer = new CompletableFuture<>();
        Write write = Codec.decodeWrite(Codec.encode(sent));
        if (answersAtOnce) {
            return completedFuture(store(key, write));
        }
        Fault fault = faults.get(ownersOf(key));
        Runnable land = () -> {
            BucketState met = store(key, write);
            if (random.nextDouble() < repeats) {
                later(() -> store(key, write));
            }
            if (fault != Fault.LOSES_ANSWERS) {
                later(() -> answer.complete(met));
            }
        };
        if (fault == Fault.FROZEN || fault == Fault.SILENT) {
            frozenWrites.add(land);
        } else if (fault != Fault.LOSES_WRITES) {
            later(land);
        }
        return answer;
    }

    private BucketState store(BucketKey key, Write write) {
        BucketState met = buckets.get(key);
        if (write.applyTo(met).mustStore()) {
            buckets.put(key, Codec.decodeState(Codec.encode(owner.apply(write, met))));
        }
        return met;
    }

    private void later(Runnable task) {
        time.at(time.nanos() + 1 + random.nextLong(maxDelayNanos), task);
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return Math.floorMod(key.hashCode(), owners);
    }

    @Override
    public boolean isUsable() {
        return !faults.containsValue(Fault.UNUSABLE);
    }

    @Override
    public boolean isSilent(BucketKey key) {
        return faults.get(ownersOf(key)) == Fault.SILENT;
    }

    @Override
    public String whyUnusable() {
        return "staged";
    }

    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return false;
    }

    @Override
    public BucketState localCopy(BucketKey key) {
        return nodesHoldCopies ? buckets.get(key) : null;
    }

    @Override
    public Nodes nodes() {
        return new Nodes(nodes.size(), nodes.size(), 0);
    }

    @Override
    public Size size() {
        return new Size(buckets.size(), 0);
    }

    @Override
    public void sweep() {
        buckets.values().removeIf(state -> state.isExpired(time.nanos()));
    }

    @Override
    public CompletionStage<Void> clear() {
        buckets.clear();
        return completedFuture(null);
    }

    @Override
    public void close() {}
}
