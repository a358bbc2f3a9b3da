package dev.ratelimit.runtime.store.hotrod;

import dev.ratelimit.runtime.store.RemoteStores;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.time.SteadyClock;
import io.quarkus.arc.Arc;
import io.quarkus.infinispan.client.runtime.InfinispanClientProducer;
import io.quarkus.infinispan.client.runtime.InfinispanClientUtil;
import io.quarkus.infinispan.client.runtime.InfinispanClientsBuildTimeConfig;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.infinispan.client.hotrod.RemoteCacheManager;

/**
 * Takes the client from Quarkus's extension. It asks the producer, since a client is a bean only if the application
 * injects it somewhere. The extension closes it.
 */
@Singleton
public class QuarkusClients implements RemoteStores {
    private final InfinispanClientProducer clients;
    private final InfinispanClientsBuildTimeConfig built;

    QuarkusClients(InfinispanClientProducer clients, InfinispanClientsBuildTimeConfig built) {
        this.clients = clients;
        this.built = built;
    }

    @Override
    public Optional<SharedStore> open(Options options, SteadyClock clock) {
        boolean unnamed = options.client().equalsIgnoreCase("default");
        if (!unnamed && !wasBuilt(options.client())) {
            return Optional.empty();
        }
        return Optional.ofNullable(clients.getNamedRemoteCacheManager(
                        unnamed ? InfinispanClientUtil.DEFAULT_INFINISPAN_CLIENT_NAME : options.client()))
                .map(client -> RemoteStore.start(client, options, clock));
    }

    private boolean wasBuilt(String name) {
        return built.getInfinispanNamedClientConfigNames().contains(name)
                || Arc.container()
                        .select(RemoteCacheManager.class, NamedLiteral.of(name))
                        .isResolvable();
    }
}
