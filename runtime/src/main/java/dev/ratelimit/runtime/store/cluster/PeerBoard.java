package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.codec.BoardCodec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The board of an embedded cluster. A post is a message to every other member, but a digest goes to one at a time. A read asks every member, and waits for the answers.
 * The board stores nothing: a cache could lose a value by eviction or with its owners.
 *
 * <p>Messages arrive on any thread and in any order, and there is no lock. A read takes a member's next value as its answer, even
 * if that was sent for an earlier read.
 */
final class PeerBoard implements Board {

    private static final Duration LONGEST_READ = Duration.ofSeconds(1);

    private record Awaited(Object member, Topic topic, CompletableFuture<byte @Nullable []> answer) {}

    private final Map<Topic, Supplier<byte[]>> values = new ConcurrentHashMap<>();
    private final Map<Topic, BiConsumer<Object, byte[]>> listeners = new ConcurrentHashMap<>();
    private final Set<Awaited> awaited = ConcurrentHashMap.newKeySet();
    private final BoardCodec codec = new BoardCodec(this::own);
    private final Peers peers;
    private final AtomicLong turns = new AtomicLong();
    private final AtomicLong viewOfLastDigest = new AtomicLong();

    PeerBoard(Peers peers) {
        this.peers = peers;

        peers.listen(this::receive);
    }

    @Override
    public void subscribe(Topic topic, Supplier<byte[]> own, BiConsumer<Object, byte[]> listener) {
        values.put(topic, own);
        listeners.put(topic, listener);
    }

    @Override
    public boolean post(Topic topic, Supplier<byte[]> value) {
        byte[] bytes = value.get();
        if (bytes.length > 0) {
            byte[] message = codec.post(topic, bytes);
            receivers(topic).forEach(member -> peers.send(member, message));
        }
        return true;
    }

    /** A digest only makes up for lost messages. So all need it only when the members have changed, as after a split. */
    private List<?> receivers(Topic topic) {
        Peers.View view = peers.view();
        List<?> others = view.members().stream()
                .filter(member -> !member.equals(peers.self()))
                .toList();
        return topic != Topic.DIGEST || others.isEmpty() || viewOfLastDigest.getAndSet(view.id()) != view.id()
                ? others
                : List.of(others.get((int) (turns.incrementAndGet() % others.size())));
    }

    @Override
    public List<Post> read(Topic topic) {
        List<Awaited> asked = peers.view().members().stream()
                .map(member -> ask(member, topic))
                .toList();
        List<Post> posts = asked.stream()
                .map(one -> new Post(one.member, one.answer.join()))
                .toList();
        asked.forEach(awaited::remove);
        return posts;
    }

    private Awaited ask(Object member, Topic topic) {
        Awaited asked = new Awaited(member, topic, new CompletableFuture<>());
        if (member.equals(peers.self())) {
            asked.answer.complete(own(topic));
        } else {
            awaited.add(asked);
            peers.send(member, codec.question(topic));
            asked.answer.completeOnTimeout(null, LONGEST_READ.toMillis(), TimeUnit.MILLISECONDS);
        }
        return asked;
    }

    private byte[] own(Topic topic) {
        return values.getOrDefault(topic, () -> new byte[0]).get();
    }

    private void receive(Object member, byte[] message) {
        byte[] answer = codec.read(message, (topic, value) -> {
            listeners.getOrDefault(topic, (node, ignored) -> {}).accept(member, value);
            awaited.stream()
                    .filter(asked -> asked.topic == topic && asked.member.equals(member))
                    .forEach(asked -> asked.answer.complete(value));
        });
        if (answer != null) {
            peers.send(member, answer);
        }
    }
}
