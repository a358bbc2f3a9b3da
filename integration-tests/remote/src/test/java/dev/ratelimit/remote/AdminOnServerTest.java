package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ClientIntelligence;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class AdminOnServerTest extends AdminContract {
    private final Clients clients = new Clients();

    private final Server server;

    AdminOnServerTest() throws IOException {
        server = Server.start(1);
    }

    @Override
    Engine addNode(Map<String, String> properties) {
        return clients.addTo(nodes, server.hosts(), ClientIntelligence.BASIC, properties);
    }

    @Override
    @AfterAll
    void stop() throws IOException {
        super.stop();
        clients.close();
        server.close();
    }

    @Test
    void withoutTheServerAChangeFailsAndThoseInForceStay() throws IOException {
        nodes.admin(0).byKey("fifty", caller).limit("blocked", null);
        try (Cable cable = new Cable(server.hosts(), 1)) {
            Map<String, String> hasty = new HashMap<>(SETTINGS);
            hasty.put("store.timeout", "1s");
            Engine cutOff = clients.addTo(nodes, cable.host(), ClientIntelligence.BASIC, hasty);
            awaitChanges("blocked");

            cable.pinched = true;
            assertThatThrownBy(() -> nodes.admin(3).change("fifty", Map.of("per-key", "1/d"), null))
                    .isInstanceOf(StoreUnavailableException.class);
            assertThat(passing(4, "fifty", caller)).isZero();
            nodes.admin(0).change("fifty", Map.of("per-key", "2/d"), null);

            cable.pinched = false;
            awaitChanges("blocked", "2/d");
            nodes.stop(cutOff);
        }
    }

    @Test
    void changesComeBackAfterTheServerHasLostThem() {
        nodes.admin(0).change("fifty", Map.of("per-key", "2/d"), null);
        RemoteCacheManager client = clients.to(server.hosts(), ClientIntelligence.BASIC);
        client.getCacheNames().stream()
                .filter(name -> name.endsWith(".global"))
                .forEach(name -> client.getCache(name).clear());
        addNode(SETTINGS);

        awaitChanges("2/d");
        nodes.stop(nodes.all().get(3));
    }
}
