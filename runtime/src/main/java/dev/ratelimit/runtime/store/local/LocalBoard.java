package dev.ratelimit.runtime.store.local;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.Board;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** The board of a node that is alone. */
public final class LocalBoard implements Board {

    private final Map<Topic, Supplier<byte[]>> values = new ConcurrentHashMap<>();

    @Override
    public void subscribe(Topic topic, Supplier<byte[]> own, BiConsumer<Object, byte[]> listener) {
        values.put(topic, own);
    }

    @Override
    public boolean post(Topic topic, Supplier<byte[]> value) {
        return true;
    }

    @Override
    public List<Post> read(Topic topic) {
        return List.of(new Post("this node", requireNonNull(values.get(topic)).get()));
    }
}
