package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import dev.ratelimit.runtime.store.codec.ShareCodec;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Nodes with local shares, over the store of a {@link Simulation}. Their messages are delayed, repeated and sometimes very
 * late. Nodes join, crash and are cut off, and each hears of a new view in its own time.
 */
final class ShareSimulation {
    private static final Duration TIMEOUT = Duration.ofMillis(500);

    final Simulation store;
    final FakeTime time;
    final Random random;
    final List<Node> nodes = new ArrayList<>();

    /** Changes messages on their way, to take a safety rule out. */
    UnaryOperator<ShareMessage> tamper = message -> message;

    /** The policies with {@code local-shares=true}. */
    Set<String> always = Set.of("test");

    long maxShares = 10_000;
    int missing;
    long messages;
    long recallMessages;
    private long views;

    final class Node implements Peers, Backend, Topology {
        final LocalShares shares;
        final NodeStore client;
        final Limiter limiter;
        private Peers.View view = new Peers.View(-1, List.of(this));
        private BiConsumer<Object, byte[]> receiver = (member, message) -> {};
        boolean serving;
        boolean alive = true;
        boolean cutOff;

        Node(boolean usesShares) {
            Map<Integer, Boolean> modes = new HashMap<>();
            for (String policy : usesShares ? List.of("test", "other") : List.<String>of()) {
                int group = BucketRef.quotaGroup(KeyDigest.global(policy), true);
                Stream.of(BucketKey.perKey(0, 0), BucketKey.global(0, 0))
                        .forEach(key -> modes.put(BucketRef.shareGroup(key, group), always.contains(policy)));
            }
            LocalShares.Options sharing =
                    new LocalShares.Options(this, usesShares ? Set.of("test", "other") : Set.of(), modes, maxShares);
            client = new NodeStore(this, this, sharing, time, Timeouts.both(TIMEOUT), 10_000, random);
            shares = client.localShares();
            limiter = Rules.limiter(client, time, time);
        }

        @Override
        public CompletionStage<BucketState> apply(BucketKey key, Write write) {
            return cutOff || !alive ? new CompletableFuture<>() : store.apply(key, write);
        }

        @Override
        public BucketState localCopy(BucketKey key) {
            return store.localCopy(key);
        }

        @Override
        public Size size() {
            return store.size();
        }

        @Override
        public void sweep() {}

        @Override
        public CompletionStage<Void> clear() {
            return store.clear();
        }

        @Override
        public void close() {}

        @Override
        public Nodes nodes() {
            return new Nodes(nodes.size(), nodes.size(), missing);
        }

        @Override
        public boolean isUsable() {
            return !cutOff || view.members().size() > 1;
        }

        @Override
        public String whyUnusable() {
            return store.whyUnusable();
        }

        @Override
        public Object ownersOf(BucketKey key) {
            return store.ownersOf(key);
        }

        @Override
        public boolean isSilent(BucketKey key) {
            return store.isSilent(key);
        }

        @Override
        public boolean isFaultOfOneBucket(Throwable cause) {
            return false;
        }

        @Override
        public Object self() {
            return this;
        }

        @Override
        public Peers.View view() {
            return view;
        }

        @Override
        public boolean isSilent(Object member) {
            return false;
        }

        @Override
        public void send(Object member, byte[] sent) {
            Node to = (Node) member;
            ShareMessage message = tamper.apply(ShareCodec.decode(sent));
            messages++;
            recallMessages += message instanceof ShareMessage.RecallRequest ? 1 : 0;
            Runnable deliver = () -> {
                if (!cutOff && !to.cutOff && to.alive) {
                    to.receiver.accept(this, ShareCodec.encode(message));
                }
            };
            time.at(time.nanos() + 1 + random.nextLong(store.maxDelayNanos), deliver);
            if (random.nextInt(20) == 0) {
                time.at(time.nanos() + random.nextLong(random.nextBoolean() ? 5 * MILLI : 5 * SECOND), deliver);
            }
        }

        @Override
        public void listen(BiConsumer<Object, byte[]> listener) {
            receiver = listener;
        }

        private void tick() {
            if (alive) {
                client.tick();
                time.at(time.nanos() + NodeStore.TICK.toNanos(), this::tick);
            }
        }
    }

    ShareSimulation(long seed) {
        store = new Simulation(seed, 0);
        time = store.time;
        random = store.random;
    }

    /** Its nodes use shares only while they are busy. */
    static ShareSimulation auto(long seed) {
        ShareSimulation cluster = new ShareSimulation(seed);
        cluster.always = Set.of();
        return cluster;
    }

    /** Keeps every node busy with light callers of its own, for so long from then on. */
    void load(Rules rules, long fromNanos, long nanos) {
        for (long at = 0; at < nanos; at += 15 * MILLI) {
            long caller = 1000 + at / (15 * MILLI) % 100;
            time.at(
                    fromNanos + at,
                    () -> nodes.stream()
                            .filter(node -> node.alive && node.serving)
                            .forEach(node -> node.limiter.acquire(List.of(rules.request(caller, 1)), Origin.NOWHERE)));
        }
    }

    /** Starts nodes, and waits until they may use shares of any limit that refills within ten seconds. */
    ShareSimulation start(int count) {
        IntStream.range(0, count).forEach(i -> join(true));
        time.advance(15 * SECOND);
        return this;
    }

    Node join(boolean usesShares) {
        Node node = new Node(usesShares);
        nodes.add(node);
        node.view = newView();
        node.shares.start().thenRun(() -> node.serving = true);
        time.at(time.nanos() + SECOND, () -> node.serving = true);
        node.tick();
        return node;
    }

    void crash(Node node) {
        node.alive = false;
        newView();
    }

    /** Failure detection takes five seconds. */
    void cutOff(Node node, long nanos) {
        node.cutOff = true;
        if (nanos > 5 * SECOND) {
            time.at(time.nanos() + 5 * SECOND, () -> {
                node.view = new Peers.View(++views, List.of(node));
                newView();
            });
        }
        time.at(time.nanos() + nanos, () -> {
            node.cutOff = false;
            if (nanos > 5 * SECOND) {
                newView();
            }
        });
    }

    Node anyNode() {
        List<Node> serving =
                nodes.stream().filter(node -> node.alive && node.serving).toList();
        return serving.get(random.nextInt(serving.size()));
    }

    LimitResult call(Node node, LimitRequest request) {
        return store.finish(node.limiter.acquire(List.of(request), Origin.NOWHERE));
    }

    BucketState apply(Rules rules, long caller, Op op) {
        return store.finish(anyNode().client.apply(rules.bucket(caller, store.time), op, InProgress.NONE));
    }

    long admittedLocally() {
        return nodes.stream().mapToLong(node -> node.shares.admitted()).sum();
    }

    private Peers.View newView() {
        List<Node> members =
                nodes.stream().filter(node -> node.alive && !node.cutOff).toList();
        Peers.View view = new Peers.View(++views, members);
        members.forEach(node -> time.at(
                time.nanos() + random.nextLong(5 * MILLI),
                () -> node.view = view.id() > node.view.id() ? view : node.view));
        return view;
    }
}
