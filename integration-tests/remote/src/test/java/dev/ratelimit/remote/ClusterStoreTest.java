package dev.ratelimit.remote;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.runtime.engine.Stores;
import java.io.IOException;
import java.util.List;
import java.util.Map;

class ClusterStoreTest extends StoreContract {
    @Override
    void startNodes() throws IOException {
        List<Integer> ports = Cluster.freePorts(3);
        for (int port : ports) {
            nodes.add(
                    Map.of(
                            "cluster.members",
                            "127.0.0.1:" + ports.get(0),
                            "cluster.bind-address",
                            "127.0.0.1",
                            "cluster.port",
                            String.valueOf(port)),
                    (settings, clock) -> Stores.clustered(settings, null, clock));
        }
    }
}
