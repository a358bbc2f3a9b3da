package dev.ratelimit.remote;

import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.runtime.engine.Engine;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.PostgresProcess#isAvailable", disabledReason = "postgresql is not installed")
class AdminOnPostgresTest extends AdminContract {
    private final DatabaseClients clients = new DatabaseClients();
    private final PostgresProcess server;

    AdminOnPostgresTest() throws IOException {
        server = PostgresProcess.started();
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
