package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import io.quarkus.arc.InjectableInstance;
import io.quarkus.redis.client.RedisClientName;
import io.smallrye.common.annotation.Identifier;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;

/** Takes the client from Quarkus's extension, which closes it. The extension prepares all configured clients because of these lookups. */
@Singleton
@Identifier("redis")
public class RedisClients implements RemoteServers {
    private final InjectableInstance<Redis> unnamed;
    private final InjectableInstance<Redis> all;
    private final Vertx vertx;

    RedisClients(InjectableInstance<Redis> unnamed, @Any InjectableInstance<Redis> all, Vertx vertx) {
        this.unnamed = unnamed;
        this.all = all;
        this.vertx = vertx;
    }

    @Override
    public Optional<RemoteServer> find(String client, String name, boolean mustNotEvict) {
        boolean isUnnamed = client.equalsIgnoreCase("default");
        InjectableInstance<Redis> found = isUnnamed ? unnamed : all.select(RedisClientName.Literal.of(client));
        boolean isCluster = ConfigProvider.getConfig()
                .getOptionalValue("quarkus.redis." + (isUnnamed ? "" : client + ".") + "client-type", String.class)
                .filter("cluster"::equalsIgnoreCase)
                .isPresent();
        return found.listActive().stream()
                .findFirst()
                .map(redis ->
                        new RedisServer(vertx, new RedisServer.Client(redis, client, isCluster), name, mustNotEvict));
    }
}
