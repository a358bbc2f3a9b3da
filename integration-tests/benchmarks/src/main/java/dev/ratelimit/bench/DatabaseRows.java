package dev.ratelimit.bench;

import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.runtime.store.postgres.PostgresServer;
import dev.ratelimit.runtime.store.redis.RedisServer;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Decisions of three nodes in this JVM on one Redis or PostgreSQL server, which both sides share. */
final class DatabaseRows {
    private static final int NODES = 3;
    private static final int MINUTES_OF_NEW_KEYS = 10;
    private static final int NEW_KEYS_PER_SECOND = 2000;

    private DatabaseRows() {}

    static void redis(Options options) throws Exception {
        Vertx vertx = Vertx.vertx();
        try (RedisProcess redis = RedisProcess.started();
                Nodes ours = OurNodes.remote(Stream.generate(() -> new RedisServer(
                                vertx,
                                new RedisServer.Client(Redis.createClient(vertx, redis.url()), "default", false),
                                "ours",
                                true))
                        .limit(NODES)
                        .toList());
                Nodes peer = Bucket4jOnServer.redis(redis.url(), NODES)) {
            compare(Suite.REDIS, ours, peer, options);
        }
    }

    static void postgres(Options options) throws Exception {
        try (PostgresProcess postgres = PostgresProcess.started();
                AgroalDataSource pool = pool(postgres);
                Nodes ours = onPostgres(pool)) {
            postgres.sql("CREATE TABLE bucket (id varchar PRIMARY KEY, state bytea)");
            try (Nodes peer = Bucket4jOnServer.postgres(pool, NODES)) {
                compare(Suite.POSTGRES, ours, peer, options);
            }
        }
    }

    /** One sample for each minute. */
    static void tableSize(Options options) throws Exception {
        try (PostgresProcess postgres = PostgresProcess.started();
                AgroalDataSource pool = pool(postgres);
                Nodes ours = onPostgres(pool)) {
            // The nodes hear of each other once a second.
            TimeUnit.SECONDS.sleep(3);
            List<Series> minutes = new ArrayList<>();
            long start = System.nanoTime();
            for (int second = 1; second <= 60 * MINUTES_OF_NEW_KEYS; second++) {
                String prefix = second + "-";
                Driver.eachOnce(ours, Work.PER_KEY, NEW_KEYS_PER_SECOND, i -> prefix + i)
                        .allAdmitted();
                TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
                if (second % 60 == 0) {
                    double megabytes =
                            Long.parseLong(postgres.sql("SELECT pg_total_relation_size('rate_limit_bucket')")) / 1e6;
                    Sample size = new Sample(megabytes, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
                    String variant = Table.number(second * NEW_KEYS_PER_SECOND) + " keys, "
                            + postgres.sql("SELECT count(*) FROM rate_limit_bucket") + " rows";
                    minutes.add(new Series(variant, Series.Role.OURS, Contender.US, List.of(size)));
                }
            }
            Result.save(Row.POSTGRES_SIZE, minutes, options);
        }
    }

    private static void compare(Suite suite, Nodes ours, Nodes peer, Options options) throws Exception {
        String[] many = Work.callers(options.callers());
        for (Row row : options.rowsOf(suite)) {
            Work work =
                    switch (row) {
                        case REDIS_HOT, POSTGRES_HOT -> Work.HOT;
                        case REDIS_BOTH, POSTGRES_BOTH -> Work.KEYS;
                        default -> Work.PER_KEY;
                    };
            String[] callers = work == Work.HOT ? Work.callers(1) : many;
            List<Contender> sides = List.of(
                    new Contender(Series.Role.OURS, Contender.US, ClusterRows.admitting(ours, work, callers)),
                    new Contender(Series.Role.BASELINE, "Bucket4j", ClusterRows.admitting(peer, work, callers)));
            Contender.warm(sides, options.warmUp());
            Result.save(
                    row,
                    Contender.alternate(
                            work == Work.HOT ? "" : Table.number(callers.length) + " callers", sides, options),
                    options);
        }
    }

    private static Nodes onPostgres(AgroalDataSource pool) {
        return OurNodes.remote(Stream.generate(() -> new PostgresServer(pool, "default", "ours"))
                .limit(NODES)
                .toList());
    }

    /** Bucket4j blocks, so it gets a connection for each call that can be open. */
    private static AgroalDataSource pool(PostgresProcess postgres) throws SQLException {
        return AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(pool -> pool.maxSize(Driver.OUTSTANDING)
                        .connectionFactoryConfiguration(factory -> factory.jdbcUrl(postgres.url())
                                .principal(new NamePrincipal(PostgresProcess.USER))
                                .credential(new SimplePassword(PostgresProcess.PASSWORD)))));
    }
}
