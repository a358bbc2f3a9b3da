package dev.ratelimit.remote;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Stores;
import dev.ratelimit.runtime.store.hotrod.HotRodServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ClientIntelligence;
import org.infinispan.client.hotrod.configuration.ConfigurationBuilder;

/** Gives each node a Hot Rod client of its own. */
final class Clients implements AutoCloseable {
    private final List<RemoteCacheManager> made = new CopyOnWriteArrayList<>();

    /** Adds a node that goes only where it is told, or else to whichever server owns a key. */
    Engine addTo(Nodes nodes, String hosts, ClientIntelligence routing, Map<String, String> properties) {
        return addTo(nodes, new RemoteCacheManager(configuration(hosts, routing).build()), properties);
    }

    /** Takes the client over, and stops it in the end. */
    Engine addTo(Nodes nodes, RemoteCacheManager client, Map<String, String> properties) {
        made.add(client);
        Map<String, String> all = new HashMap<>(properties);
        all.put("remote.client", "default");
        RemoteServers servers =
                (clientName, name, mustNotEvict) -> Optional.of(new HotRodServer(client, clientName, name));
        return nodes.add(all, (settings, clock) -> Stores.remote(settings, servers, clock));
    }

    RemoteCacheManager to(String hosts, ClientIntelligence routing) {
        return to(configuration(hosts, routing));
    }

    static ConfigurationBuilder configuration(String hosts, ClientIntelligence routing) {
        return new ConfigurationBuilder()
                .addServers(hosts)
                .clientIntelligence(routing)
                .socketTimeout(20_000);
    }

    RemoteCacheManager to(ConfigurationBuilder configuration) {
        RemoteCacheManager client = new RemoteCacheManager(configuration.build());
        made.add(client);
        return client;
    }

    @Override
    public void close() {
        made.forEach(RemoteCacheManager::stop);
    }
}
