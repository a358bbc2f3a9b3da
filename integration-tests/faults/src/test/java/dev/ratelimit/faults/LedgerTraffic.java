package dev.ratelimit.faults;

import dev.ratelimit.harness.ScalingCluster;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Clients that call the quota as random callers, and note each answer in the ledger. A client keeps to one node and waits
 * for its answer. So a frozen node holds up only its own clients, and few calls are in flight when a fault begins.
 */
final class LedgerTraffic implements AutoCloseable {
    static final int CALLERS = 300;

    private static final int CLIENTS_PER_NODE = 6;
    static final int CLIENTS = CLIENTS_PER_NODE * LedgerNodes.MAX;
    private static final int MAX_CALLS_PER_CLIENT = 1_000_000;
    private static final int MEAN_PAUSE_MILLIS = 50;

    private final ExecutorService pool = Executors.newFixedThreadPool(CLIENTS);
    private final ScalingCluster cluster;
    private final CountsClient client;
    private final Ledger ledger;

    /** A call takes one of its caller's permits, and a pause takes them all. */
    private final List<Semaphore> permits =
            Stream.generate(() -> new Semaphore(0, true)).limit(CALLERS).toList();

    /** The traffic starts paused. */
    LedgerTraffic(ScalingCluster cluster, CountsClient client, Ledger ledger, Random random) {
        this.cluster = cluster;
        this.client = client;
        this.ledger = ledger;
        for (int i = 0; i < CLIENTS; i++) {
            int node = i % LedgerNodes.MAX;
            Random own = new Random(random.nextLong());
            pool.execute(() -> keepCalling(node, own));
        }
    }

    /** Returns when no call is in flight. */
    void pause() {
        permits.forEach(each -> each.acquireUninterruptibly(CLIENTS));
    }

    void resume() {
        permits.forEach(each -> each.release(CLIENTS));
    }

    /** Runs the action while this caller has no call in flight. The other callers go on. */
    void without(int caller, Runnable action) {
        permits.get(caller).acquireUninterruptibly(CLIENTS);
        try {
            action.run();
        } finally {
            permits.get(caller).release(CLIENTS);
        }
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }

    private void keepCalling(int node, Random random) {
        long deadline = System.nanoTime() + TimeUnit.HOURS.toNanos(10);
        try {
            for (int turn = 0; turn < MAX_CALLS_PER_CLIENT && System.nanoTime() - deadline < 0; turn++) {
                Thread.sleep(random.nextInt(2 * MEAN_PAUSE_MILLIS));
                call(node, random.nextInt(CALLERS));
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void call(int index, int caller) throws InterruptedException {
        permits.get(caller).acquire();
        try {
            cluster.node(index).ifPresent(node -> {
                long sent = System.nanoTime();
                int status = client.call(node, caller);
                if (status != CountsClient.NOT_CONNECTED) {
                    ledger.add(new Ledger.Entry(caller, sent, System.nanoTime(), status));
                }
            });
        } finally {
            permits.get(caller).release();
        }
    }
}
