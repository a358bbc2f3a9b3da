package dev.ratelimit.bench;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.jdbc.PrimaryKeyMapper;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.distributed.serialization.Mapper;
import io.github.bucket4j.postgresql.Bucket4jPostgreSQL;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.sql.DataSource;

/**
 * Bucket4j's own modules for Redis and PostgreSQL. The global bucket has its batching optimization. Its entries outlive the run, so
 * that it creates each bucket only once, and it is given no expired rows to delete.
 *
 * @param nodes each gives the decider for a work
 */
record Bucket4jOnServer(List<Function<Work, Decider>> nodes, Runnable closer) implements Nodes {

    static Nodes redis(String url, int count) {
        RedisClient client = RedisClient.create(url);
        List<Function<Work, Decider>> nodes = new ArrayList<>();
        while (nodes.size() < count) {
            AsyncProxyManager<String> buckets = Bucket4jLettuce.casBasedBuilder(client)
                    .expirationAfterWrite(
                            ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofHours(1)))
                    .build()
                    .asAsync()
                    .withMapper(Mapper.STRING::toBytes);
            nodes.add(work -> {
                var own = work.perKey == null ? null : Bucket4jNodes.supplier(work.perKey);
                var global = work.global == null
                        ? null
                        : buckets.builder()
                                .withOptimization(Optimizations.batching())
                                .build(work.policy(), Bucket4jNodes.supplier(work.global));
                return caller -> (own == null
                                ? completedFuture(true)
                                : buckets.getProxy(caller, own).tryConsume(1))
                        .thenCompose(
                                passed -> passed && global != null ? global.tryConsume(1) : completedFuture(passed));
            });
        }
        return new Bucket4jOnServer(nodes, client::shutdown);
    }

    static Nodes postgres(DataSource pool, int count) {
        ExecutorService threads = Executors.newFixedThreadPool(Driver.OUTSTANDING);
        List<Function<Work, Decider>> nodes = new ArrayList<>();
        while (nodes.size() < count) {
            ProxyManager<String> buckets = Bucket4jPostgreSQL.selectForUpdateBasedBuilder(pool)
                    .primaryKeyMapper(PrimaryKeyMapper.STRING)
                    .build();
            nodes.add(work -> {
                BucketConfiguration own = work.perKey == null ? null : Bucket4jNodes.configuration(work.perKey);
                BucketProxy global = work.global == null
                        ? null
                        : buckets.builder()
                                .withOptimization(Optimizations.batching())
                                .build(work.policy(), () -> Bucket4jNodes.configuration(work.global));
                if (global != null) {
                    // Its batches fail while the bucket does not exist yet.
                    global.getAvailableTokens();
                }
                return caller -> CompletableFuture.supplyAsync(
                        () -> (own == null
                                        || buckets.getProxy(caller, () -> own).tryConsume(1))
                                && (global == null || global.tryConsume(1)),
                        threads);
            });
        }
        return new Bucket4jOnServer(nodes, threads::shutdownNow);
    }

    @Override
    public List<Decider> deciders(Work work) {
        return nodes.stream().map(node -> node.apply(work)).toList();
    }

    /** They are not counted. */
    @Override
    public long writes() {
        return 0;
    }

    /** A lost connection fails the call itself. */
    @Override
    public void checkHealthy() {}

    @Override
    public void close() {
        closer.run();
    }
}
