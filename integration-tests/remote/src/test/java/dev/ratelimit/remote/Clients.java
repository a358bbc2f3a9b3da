package dev.ratelimit.remote;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.store.RemoteStores;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.SteadyClock;
import dev.ratelimit.runtime.store.infinispan.remote.RemoteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ConfigurationBuilder;

/** Gives each node a Hot Rod client of its own. */
final class Clients implements RemoteStores, AutoCloseable {
    private final List<RemoteCacheManager> made = new ArrayList<>();
    private final String hosts;

    Clients(String hosts) {
        this.hosts = hosts;
    }

    Engine addTo(Nodes nodes) {
        return nodes.add(
                Map.of("remote.client", "default"), (settings, clock) -> Storage.remote(settings, this, clock));
    }

    RemoteCacheManager next() {
        RemoteCacheManager client = new RemoteCacheManager(new ConfigurationBuilder()
                .addServers(hosts)
                .socketTimeout(20_000)
                .build());
        made.add(client);
        return client;
    }

    @Override
    public Optional<SharedStore> open(Options options, SteadyClock clock) {
        return Optional.of(RemoteStore.start(next(), options, clock));
    }

    @Override
    public void close() {
        made.forEach(RemoteCacheManager::stop);
    }
}
