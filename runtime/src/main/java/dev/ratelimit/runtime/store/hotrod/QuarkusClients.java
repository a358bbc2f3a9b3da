package dev.ratelimit.runtime.store.hotrod;

import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import io.quarkus.arc.Arc;
import io.quarkus.infinispan.client.runtime.InfinispanClientProducer;
import io.quarkus.infinispan.client.runtime.InfinispanClientUtil;
import io.quarkus.infinispan.client.runtime.InfinispanClientsBuildTimeConfig;
import io.smallrye.common.annotation.Identifier;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.infinispan.client.hotrod.RemoteCacheManager;

/**
 * Takes the client from Quarkus's extension. It asks the producer, since a client is a bean only if the application
 * injects it somewhere. The extension closes it.
 */
@Singleton
@Identifier("client")
public class QuarkusClients implements RemoteServers {
    private final InfinispanClientProducer clients;
    private final InfinispanClientsBuildTimeConfig built;

    QuarkusClients(InfinispanClientProducer clients, InfinispanClientsBuildTimeConfig built) {
        this.clients = clients;
        this.built = built;
    }

    @Override
    public Optional<RemoteServer> find(String client, String name, boolean mustNotEvict) {
        boolean unnamed = client.equalsIgnoreCase("default");
        if (!unnamed && !wasBuilt(client)) {
            return Optional.empty();
        }
        return Optional.ofNullable(clients.getNamedRemoteCacheManager(
                        unnamed ? InfinispanClientUtil.DEFAULT_INFINISPAN_CLIENT_NAME : client))
                .map(found -> new HotRodServer(found, client, name));
    }

    private boolean wasBuilt(String name) {
        return built.getInfinispanNamedClientConfigNames().contains(name)
                || Arc.container()
                        .select(RemoteCacheManager.class, NamedLiteral.of(name))
                        .isResolvable();
    }
}
