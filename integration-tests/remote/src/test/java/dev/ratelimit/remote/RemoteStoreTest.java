package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import dev.ratelimit.runtime.store.hotrod.HotRodServer;
import dev.ratelimit.runtime.store.remote.RemoteStore;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.infinispan.client.hotrod.DataFormat;
import org.infinispan.client.hotrod.RemoteCache;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ClientIntelligence;
import org.infinispan.commons.marshall.IdentityMarshaller;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The contract on two servers, and what only this store has to settle: the time and the count of nodes. */
class RemoteStoreTest extends StoreContract {
    private static final Limits ONE_A_DAY = Limits.of(RateLimit.of(1, Duration.ofDays(1), 1));

    private Server server;
    private final Clients clients = new Clients();
    private RemoteCacheManager client;

    @Override
    void startNodes() throws IOException {
        server = Server.start(2);
        client = clients.to(server.hosts(), ClientIntelligence.HASH_DISTRIBUTION_AWARE);
        IntStream.range(0, 3)
                .forEach(node ->
                        clients.addTo(nodes, server.hosts(), ClientIntelligence.HASH_DISTRIBUTION_AWARE, Map.of()));
    }

    @Override
    @AfterAll
    void stop() throws IOException {
        super.stop();
        clients.close();
        server.close();
    }

    /** A store of an application that is named after the test's caller, and so has caches of its own. */
    private RemoteStore open(SteadyClock clock, int expectedNodes, Duration timeout) {
        return RemoteStore.start(
                new HotRodServer(client, "default", caller), expectedNodes, 1000, Timeouts.both(timeout), clock);
    }

    private RemoteStore open(SteadyClock clock) {
        return open(clock, 1, Duration.ofSeconds(20));
    }

    private static Write take(long nowNanos) {
        return new Write(ONE_A_DAY, nowNanos, 1, true, List.of(Op.Take.of(1)));
    }

    @Test
    void aNodeTakesTheServersTimeEvenLongAfterTheLastOneLeft() throws InterruptedException {
        open(new SteadyClock()).close();
        Thread.sleep(1500);
        SteadyClock clock = new SteadyClock();
        long before = System.currentTimeMillis();
        open(clock).close();

        assertThat(TimeUnit.NANOSECONDS.toMillis(clock.nanos())).isBetween(before, System.currentTimeMillis());
    }

    /** That is how the nodes stand after the server's clock has been set back. */
    @Test
    void nodesThatAreAheadOfTheServerCarryTheOthersAlong() {
        SteadyClock ahead = new SteadyClock();
        SteadyClock other = new SteadyClock();
        try (RemoteStore first = open(ahead);
                RemoteStore second = open(other)) {
            ahead.advance(Duration.ofHours(1).toNanos());
            long byNodeList = ahead.nanos();
            await().until(() -> other.nanos() >= byNodeList);

            ahead.advance(Duration.ofHours(1).toNanos());
            Write write = take(ahead.nanos());
            first.apply(BucketKey.perKey(1, 2), write).toCompletableFuture().join();
            second.apply(BucketKey.perKey(1, 2), take(other.nanos()))
                    .toCompletableFuture()
                    .join();
            assertThat(other.nanos()).isBetween(write.nowNanos(), ahead.nanos() + 1_000_000);
        }
    }

    @Test
    void fallbackLimitsFollowTheNodesAndNeverFallBelowThoseExpected() {
        try (RemoteStore first = open(new SteadyClock());
                RemoteStore expecting = open(new SteadyClock(), 5, Duration.ofSeconds(1))) {
            RemoteStore third = open(new SteadyClock());
            await().until(() -> first.nodes().dividing() == 3);
            third.close();
            await().until(() -> first.nodes().dividing() == 2 && first.nodes().reachable() == 2);
            assertThat(expecting.nodes().dividing()).isEqualTo(5);
        }
    }

    @Test
    void aWriteIsNotStoredAfterItsTimeAndAnEntryLivesUntilItsBucketIsFull() {
        SteadyClock clock = new SteadyClock();
        try (RemoteStore store = open(clock);
                RemoteStore hasty = open(clock, 1, Duration.ofNanos(1))) {
            assertThat(hasty.apply(BucketKey.perKey(1, 2), take(clock.nanos())))
                    .failsWithin(Duration.ofSeconds(20))
                    .withThrowableThat()
                    .withCauseInstanceOf(TimeoutException.class);
            assertThat(store.apply(BucketKey.perKey(1, 2), take(clock.nanos())))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isNull();
        }
        RemoteCache<byte[], byte[]> cache = client.getCache("rate-limit." + caller + ".per-key")
                .withDataFormat(DataFormat.builder()
                        .keyMarshaller(IdentityMarshaller.INSTANCE)
                        .valueMarshaller(IdentityMarshaller.INSTANCE)
                        .build());
        assertThat(cache.getWithMetadata(BucketKey.perKey(1, 2).toBytes()).getLifespan())
                .isEqualTo(86_400 + 30);
    }
}
