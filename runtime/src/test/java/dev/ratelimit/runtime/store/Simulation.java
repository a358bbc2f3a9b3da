package dev.ratelimit.runtime.store;

import static dev.ratelimit.runtime.limiter.FakeTime.MILLI;
import static dev.ratelimit.runtime.limiter.FakeTime.SECOND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.limiter.Claim;
import dev.ratelimit.runtime.limiter.FakeTime;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Outcome;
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

/** Several nodes with the production near side and limiter, over a store that delays, reorders, repeats and can stall. */
final class Simulation implements SharedStore {

    final FakeTime time = new FakeTime();
    final List<NearStore> nears = new ArrayList<>();
    final List<Limiter> nodes = new ArrayList<>();
    final Map<BucketKey, BucketState> buckets = new HashMap<>();
    final Random random;
    long maxDelayNanos = MILLI;
    double repeats;
    boolean stalled;
    boolean usable = true;
    long writes;
    /** Runs a write as the store would, and gives the state to keep. */
    BiFunction<Write, BucketState, BucketState> owner =
            (write, met) -> write.applyTo(met).state();

    Simulation(long seed, int size) {
        random = new Random(seed);
        for (int i = 0; i < size; i++) {
            NearStore near = new NearStore(this, time, new NearStore.Options(Duration.ofMillis(500), 10_000, random));
            nears.add(near);
            nodes.add(new Limiter(near, time, time));
        }
        tick();
    }

    private void tick() {
        nears.forEach(NearStore::tick);
        time.at(time.nanos() + NearStore.TICK.toNanos(), this::tick);
    }

    /** Plans calls at random times on random nodes. */
    void offer(long from, long until, long perSecond, Consumer<Limiter> call) {
        for (long n = 0; n < (until - from) * perSecond / SECOND; n++) {
            time.at(from + random.nextLong(until - from), () -> call.accept(nodes.get(random.nextInt(nodes.size()))));
        }
    }

    Outcome call(int node, List<Claim> claims) {
        return finish(nodes.get(node).acquire(claims));
    }

    <T> T finish(CompletableFuture<T> future) {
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
        if (!stalled) {
            later(() -> {
                BucketState met = store(key, write);
                if (random.nextDouble() < repeats) {
                    later(() -> store(key, write));
                }
                later(() -> answer.complete(met));
            });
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
        return "all";
    }

    @Override
    public boolean isUsable() {
        return usable;
    }

    @Override
    public int nodes() {
        return nodes.size();
    }

    @Override
    public int shares() {
        return nodes.size();
    }

    @Override
    public long keys() {
        return buckets.size();
    }

    @Override
    public long evictions() {
        return 0;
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
