package dev.ratelimit.runtime.store;

import dev.ratelimit.StoreUnavailableException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How nodes share what operators have changed, and hear of each other's traffic. Only the {@link Replica} reads the bytes. Each method may block for about a second.
 */
public interface AdminChannel {
    byte[] NO_CHANGES = {};

    /** One node's copy of the changes. Copies that have merged the same bytes are equal, in whatever order. */
    interface Replica {
        /** Equal for equal copies, and 0 for an empty one. */
        long digest();

        /** The whole copy as it would be with these changes. */
        byte[] changesWith(byte[] more);

        void merge(byte[] changes);

        /** This node's counts of calls. */
        byte[] report();
    }

    /** @param report null if the node has not answered, as one of an earlier release never does */
    @SuppressWarnings("ArrayRecordComponent")
    record NodeReport(String name, boolean earlierRelease, byte @Nullable [] report) {
        public boolean isSilent() {
            return report == null && !earlierRelease;
        }
    }

    /** Catches up with changes that this node has missed. It is to be called a few times a second. */
    void poll();

    /** Catches up too, and answers with all nodes, this one included. It works without the store, as far as it can. */
    List<NodeReport> members();

    /**
     * Merges the changes into this node's copy and into the others.
     *
     * @throws StoreUnavailableException and leaves this node's copy as it was
     */
    void publish(byte[] changes);

    static AdminChannel alone(Replica replica) {
        return new AdminChannel() {
            @Override
            public void poll() {}

            @Override
            public List<NodeReport> members() {
                return List.of(new NodeReport("this node", false, replica.report()));
            }

            @Override
            public void publish(byte[] changes) {
                replica.merge(changes);
            }
        };
    }
}
