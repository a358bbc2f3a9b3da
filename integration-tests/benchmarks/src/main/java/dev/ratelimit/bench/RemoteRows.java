package dev.ratelimit.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.bench.Series.Role;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import dev.ratelimit.runtime.store.hotrod.HotRodServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ConfigurationBuilder;

/** Decisions of three nodes on one Hot Rod server, all in this JVM. The two sides share the server and the clients. */
final class RemoteRows {
    private RemoteRows() {}

    static void compare(Options options) throws Exception {
        try (Server server = Server.start(1)) {
            List<RemoteCacheManager> clients = Stream.generate(() -> new RemoteCacheManager(new ConfigurationBuilder()
                            .addServers(server.hosts())
                            .socketTimeout(10_000)
                            .build()))
                    .limit(3)
                    .toList();
            try (Nodes ours = OurNodes.remote(clients.stream()
                            .map(client -> new HotRodServer(client, "default", "ours"))
                            .toList());
                    Nodes plain = new CompareAndSetNodes(clients)) {
                for (Row row : options.rowsOf(Suite.REMOTE)) {
                    Work work = row == Row.REMOTE_HOT ? Work.HOT : Work.KEYS;
                    String[] callers = Work.callers(work == Work.HOT ? 1 : options.callers());
                    List<Contender> sides = List.of(
                            new Contender(Role.OURS, Contender.US, ClusterRows.admitting(ours, work, callers)),
                            new Contender(
                                    Role.BASELINE,
                                    "A compare-and-set loop",
                                    ClusterRows.admitting(plain, work, callers)),
                            new Contender(
                                    Role.BESIDE,
                                    "The loop, one call at a time",
                                    ClusterRows.admitting(new OneAtATime(plain), work, callers)));
                    Contender.warm(sides.subList(0, 2), options.warmUp());
                    Result.save(
                            row,
                            Contender.alternate(
                                    work == Work.HOT ? "" : Table.number(callers.length) + " callers", sides, options),
                            options);
                }
            } finally {
                clients.forEach(RemoteCacheManager::stop);
            }
        }
    }

    /** Takes the contention away, to show the loop at its best on one bucket. */
    private record OneAtATime(Nodes nodes) implements Nodes {
        @Override
        public List<Decider> deciders(Work work) {
            AtomicReference<CompletableFuture<Boolean>> last = new AtomicReference<>(completedFuture(true));
            return nodes.deciders(work).stream()
                    .<Decider>map(decider -> caller -> {
                        CompletableFuture<Boolean> own = new CompletableFuture<>();
                        requireNonNull(last.getAndSet(own))
                                .thenCompose(before -> decider.decide(caller))
                                .whenComplete((admitted, failure) -> own.complete(failure == null && admitted));
                        return own;
                    })
                    .toList();
        }

        @Override
        public long writes() {
            return nodes.writes();
        }

        @Override
        public void checkHealthy() {
            nodes.checkHealthy();
        }

        @Override
        public void close() {}
    }
}
