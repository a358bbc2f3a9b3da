package dev.ratelimit.remote;

import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.runtime.engine.Engine;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.RedisProcess#isAvailable", disabledReason = "redis-server is not installed")
class AdminOnRedisTest extends AdminContract {
    private final DatabaseClients clients = new DatabaseClients();
    private final RedisProcess server;

    AdminOnRedisTest() throws IOException {
        server = RedisProcess.started();
    }

    @Override
    Engine addNode(Map<String, String> properties) {
        return clients.addTo(nodes, server, properties);
    }

    @Override
    @AfterAll
    void stop() throws IOException {
        super.stop();
        clients.close();
        server.close();
    }
}
