package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class AdminOnClusterTest extends AdminContract {
    private final List<String> members = new ArrayList<>();

    @Override
    Engine addNode(Map<String, String> properties) throws IOException {
        int port = Cluster.freePorts(1).get(0);
        members.add("127.0.0.1:" + port);
        Map<String, String> all = new HashMap<>(properties);
        all.put("cluster.members", String.join(",", members));
        all.put("cluster.bind-address", "127.0.0.1");
        all.put("cluster.port", String.valueOf(port));
        return nodes.add(all, (settings, clock) -> Stores.clustered(settings, null, clock));
    }

    @Test
    void aTighterLimitHoldsForACallerWhoHasLocalShares() {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> passing(3, "shared", UUID.randomUUID().toString()) == 3
                        && nodes.all().stream()
                                .allMatch(node -> node.storage().localShares().admitted() > 0));
        assertThat(passing(3, "shared", caller)).isEqualTo(3);

        nodes.admin(0).change("shared", Map.of("per-key", "20/d"), null);
        awaitChanges("20/d");

        assertThat(passing(60, "shared", caller)).isBetween(1L, 20L);
    }
}
