package dev.ratelimit.runtime.store;

import java.util.List;
import java.util.function.BiConsumer;

/** Messages between the nodes of a cluster. One may be lost, repeated or overtaken. */
public interface Peers {
    /**
     * The members as this node sees them, itself included.
     *
     * @param id equal on nodes that have the same view
     */
    record View(long id, List<?> members) {}

    Object self();

    /** Cheap to call. */
    View view();

    /** Whether a member from which an answer is due has fallen silent. It is to be asked every few milliseconds meanwhile. */
    boolean isSilent(Object member);

    /** Never blocks. */
    void send(Object member, byte[] message);

    /** Each receiver gets every message with its sender, on any thread, and picks its own by their first byte. */
    void listen(BiConsumer<Object, byte[]> receiver);
}
