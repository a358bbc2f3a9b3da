package dev.ratelimit.remote;

import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Stores;
import dev.ratelimit.runtime.store.postgres.PostgresServer;
import dev.ratelimit.runtime.store.redis.RedisServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives each node a Redis client or a datasource of its own. */
final class DatabaseClients implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final List<AgroalDataSource> datasources = new CopyOnWriteArrayList<>();

    Engine addTo(Nodes nodes, RedisProcess redis, Map<String, String> properties) {
        return addTo(nodes, new RedisOptions().setConnectionString(redis.url()), properties);
    }

    Engine addTo(Nodes nodes, RedisOptions options, Map<String, String> properties) {
        RedisServer.Client client = new RedisServer.Client(
                Redis.createClient(vertx, options), "default", options.getType() == RedisClientType.CLUSTER);
        return add(
                nodes,
                "remote.redis",
                properties,
                (clientName, name, mustNotEvict) -> Optional.of(new RedisServer(vertx, client, name, mustNotEvict)));
    }

    Engine addTo(Nodes nodes, PostgresProcess postgres, Map<String, String> properties) {
        return addTo(nodes, postgres.url(), PostgresProcess.USER, PostgresProcess.PASSWORD, properties);
    }

    Engine addTo(Nodes nodes, String url, String user, String password, Map<String, String> properties) {
        AgroalDataSource datasource = datasource(url, user, password);
        return add(
                nodes,
                "remote.datasource",
                properties,
                (client, name, mustNotEvict) -> Optional.of(new PostgresServer(datasource, client, name)));
    }

    private AgroalDataSource datasource(String url, String user, String password) {
        try {
            AgroalDataSource datasource = AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier()
                    .connectionPoolConfiguration(pool -> pool.maxSize(2)
                            .acquisitionTimeout(Duration.ofSeconds(5))
                            .connectionFactoryConfiguration(factory -> factory.jdbcUrl(url)
                                    .connectionProviderClassName("org.postgresql.Driver")
                                    .principal(new NamePrincipal(user))
                                    .credential(new SimplePassword(password)))));
            datasources.add(datasource);
            return datasource;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Engine add(Nodes nodes, String property, Map<String, String> properties, RemoteServers servers) {
        Map<String, String> all = new HashMap<>(properties);
        all.put(property, "default");
        return nodes.add(all, (settings, clock) -> Stores.remote(settings, servers, clock));
    }

    @Override
    public void close() {
        datasources.forEach(AgroalDataSource::close);
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
