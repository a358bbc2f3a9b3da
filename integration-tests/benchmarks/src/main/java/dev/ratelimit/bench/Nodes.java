package dev.ratelimit.bench;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One side's limiters: a node, or a cluster of them in this JVM. */
interface Nodes extends AutoCloseable {

    /** Answers whether a caller is admitted. */
    interface Decider {
        CompletableFuture<Boolean> decide(String caller);
    }

    /** One for each node. */
    List<Decider> deciders(Work work);

    /** The writes sent to the store so far. */
    long writes();

    /** Fails if the nodes have lost each other, or decided anything without the store. */
    void checkHealthy();

    @Override
    void close();
}
