package dev.ratelimit.runtime.store;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How nodes tell each other anything but buckets: each posts its value under a topic, and reads everyone's. A post may be lost,
 * repeated or overtaken. So a value is the whole of what a node knows, and is posted again from time to time.
 */
public interface Board {

    enum Topic {
        /** What operators have changed. On a server, it outlives the nodes. */
        CHANGES,
        /** Eight bytes that are equal on nodes with equal changes. In a cluster, a node that hears another answers with its changes. */
        DIGEST,
        /** A node's counts of calls, and its busiest callers. It needs no posting: a reader always gets a recent one. */
        REPORT,
        /** The regular callers, for fair use. */
        REGULARS,
        /** A node's vote on the wall clock. */
        WALL_CLOCK,
        /** Whether a node of a cluster is stopping, and claims the turn to leave. */
        STOPPING,
        /** Whether a node of a cluster has yet to load its folder. */
        LOADING
    }

    /**
     * One node's value.
     *
     * @param node its {@code toString} names it
     * @param value null if the node has not answered
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Post(Object node, byte @Nullable [] value) {

        public boolean isSilent() {
            return value == null;
        }
    }

    /**
     * To be called once for a topic. Both functions may run on a network thread, and must be quick.
     *
     * @param own this node's value, for whoever reads
     * @param listener gets every value that comes from elsewhere, with its node
     */
    void subscribe(Topic topic, Supplier<byte[]> own, BiConsumer<Object, byte[]> listener);

    /**
     * Tells the others, unless the value is empty, and says whether the store took it.
     *
     * <p>A server keeps one value for all nodes, and there the call blocks. The listener first hears the stored value, so that the
     * new one can include it. If another node posts meanwhile, both steps are repeated.
     */
    boolean post(Topic topic, Supplier<byte[]> value);

    /** Asks for everyone's value, which the listener hears too. It may block for about a second. */
    List<Post> read(Topic topic);
}
