package dev.ratelimit.runtime.store.remote;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A server whose client pays for each round trip. One batch is under way at a time. The reads and replacements that arrive meanwhile
 * go together in the next, so a quiet node waits for nothing and a busy one sends few messages.
 *
 * <p>The monitor guards the queues. Batches are sent and answered outside it, on the adapter's thread.
 */
public abstract class BatchingServer implements RemoteServer {
    /** After this, the next batch no longer waits. Calls stop waiting much sooner. */
    protected static final Duration PATIENCE = Duration.ofSeconds(10);

    protected static final int MAX_BATCH = 256;

    /** @param bytes wrapped, so that keys can be compared */
    public record Key(Space space, ByteBuffer bytes) {}

    /**
     * Stores the value if the entry has the expected one.
     *
     * @param expected null for no entry
     * @param lifespan zero removes the entry
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Replacement(Key key, byte @Nullable [] expected, byte[] value, Duration lifespan) {}

    /**
     * @param values of the keys that have one
     * @param failures of the keys that got no answer although others did
     */
    public record Answers(Map<Key, byte[]> values, Set<Key> replaced, Map<Key, ServerException> failures) {}

    private record Waiting<R, A extends @Nullable Object>(R request, CompletableFuture<A> answer) {
        void complete(@Nullable A value, @Nullable Throwable failure) {
            if (failure == null) {
                answer.complete(value);
            } else {
                answer.completeExceptionally(failure);
            }
        }
    }

    private final Deque<Waiting<Key, @Nullable Entry>> reads = new ArrayDeque<>();
    private final Deque<Waiting<Replacement, Boolean>> replacements = new ArrayDeque<>();
    private final Executor thread;
    private boolean busy;

    protected BatchingServer(Executor thread) {
        this.thread = thread;
    }

    /** Runs on the adapter's thread. No two replacements have the same key. Each is atomic, but the batch need not be. */
    protected abstract CompletableFuture<Answers> send(List<Key> toRead, List<Replacement> toReplace);

    /** Passes on the keys of a space, a few hundred at a time. It blocks. */
    protected abstract void forEachKey(Space space, Consumer<List<byte[]>> page);

    @Override
    public final CompletableFuture<@Nullable Entry> read(Space space, byte[] key) {
        return this.<Key, @Nullable Entry>add(reads, new Key(space, ByteBuffer.wrap(key)));
    }

    @Override
    public final CompletableFuture<Boolean> replace(
            Space space, byte[] key, @Nullable Entry read, byte[] value, Duration lifespan) {
        return add(
                replacements,
                new Replacement(
                        new Key(space, ByteBuffer.wrap(key)), read == null ? null : read.value(), value, lifespan));
    }

    @Override
    public final Entries entries(Space space) {
        return new Entries() {
            @Override
            public long count() {
                LongAdder count = new LongAdder();
                forEachKey(space, keys -> count.add(keys.size()));
                return count.sum();
            }

            @Override
            public void removeIf(long oneIn, BiPredicate<byte[], byte[]> unwanted) {
                AtomicLong seen = new AtomicLong();
                forEachKey(
                        space,
                        keys -> remove(
                                space,
                                keys.stream()
                                        .filter(key -> seen.getAndIncrement() % oneIn == 0)
                                        .toList(),
                                unwanted));
            }
        };
    }

    private void remove(Space space, List<byte[]> keys, BiPredicate<byte[], byte[]> unwanted) {
        List<CompletableFuture<@Nullable Entry>> entries = new ArrayList<>();
        keys.forEach(key -> entries.add(read(space, key)));
        List<CompletableFuture<?>> removals = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Entry entry = entries.get(i).join();
            if (entry != null && unwanted.test(keys.get(i), entry.value())) {
                removals.add(replace(space, keys.get(i), entry, new byte[0], Duration.ZERO));
            }
        }
        removals.forEach(removal ->
                removal.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join());
    }

    private <R, A extends @Nullable Object> CompletableFuture<A> add(Deque<Waiting<R, A>> queue, R request) {
        Waiting<R, A> waiting = new Waiting<>(request, new CompletableFuture<>());
        boolean wasBusy;
        synchronized (this) {
            queue.add(waiting);
            wasBusy = busy;
            busy = true;
        }
        if (!wasBusy) {
            thread.execute(this::sendNext);
        }
        return waiting.answer;
    }

    private void sendNext() {
        List<Waiting<Key, @Nullable Entry>> toRead = new ArrayList<>();
        List<Waiting<Replacement, Boolean>> toReplace = new ArrayList<>();
        Set<Key> replaced = new HashSet<>();
        synchronized (this) {
            while (!reads.isEmpty() && toRead.size() < MAX_BATCH) {
                toRead.add(reads.remove());
            }
            while (!replacements.isEmpty()
                    && toReplace.size() < MAX_BATCH
                    && replaced.add(replacements.element().request.key)) {
                toReplace.add(replacements.remove());
            }
            busy = !toRead.isEmpty() || !toReplace.isEmpty();
            if (!busy) {
                return;
            }
        }
        // An answer that comes after the patience still counts: its writes have landed, and calls that were given up
        // get their tokens back.
        completedFuture(this)
                .thenCompose(server -> send(
                        toRead.stream().map(Waiting::request).toList(),
                        toReplace.stream().map(Waiting::request).toList()))
                .whenComplete((answers, failure) -> {
                    if (failure == null) {
                        answer(toRead, toReplace, answers);
                    } else {
                        fail(toRead, failure);
                        fail(toReplace, failure);
                    }
                })
                .copy()
                .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((answers, failure) -> {
                    if (failure != null) {
                        fail(toRead, failure);
                        fail(removeWaiting(), failure);
                    }
                    thread.execute(this::sendNext);
                });
    }

    private static void answer(
            List<Waiting<Key, @Nullable Entry>> toRead,
            List<Waiting<Replacement, Boolean>> toReplace,
            Answers answers) {
        for (Waiting<Key, @Nullable Entry> read : toRead) {
            byte[] value = answers.values.get(read.request);
            read.complete(value == null ? null : new Entry(value, 0), answers.failures.get(read.request));
        }
        for (Waiting<Replacement, Boolean> replacement : toReplace) {
            Key key = replacement.request.key;
            replacement.complete(
                    answers.replaced.contains(key), answers.replaced.contains(key) ? null : answers.failures.get(key));
        }
    }

    /** What waits behind a batch that has failed is too old to be worth sending. */
    private synchronized List<Waiting<?, ?>> removeWaiting() {
        List<Waiting<?, ?>> all = new ArrayList<>(reads);
        all.addAll(replacements);
        reads.clear();
        replacements.clear();
        return all;
    }

    private static void fail(List<? extends Waiting<?, ?>> all, Throwable failure) {
        all.forEach(waiting -> waiting.answer().completeExceptionally(failure));
    }
}
