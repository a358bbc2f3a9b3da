package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.PostgresProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.PostgresProcess#isAvailable", disabledReason = "postgresql is not installed")
class PostgresStoreTest extends StoreContract {
    private final DatabaseClients clients = new DatabaseClients();
    private PostgresProcess server;

    @Override
    void startNodes() throws IOException {
        server = PostgresProcess.started();
        IntStream.range(0, 3).forEach(node -> clients.addTo(nodes, server, Map.of()));
    }

    @Override
    @AfterAll
    void stop() throws IOException {
        super.stop();
        clients.close();
        server.close();
    }

    @Test
    void rowsAreDeletedWhenTheirTimeIsOver() throws IOException {
        server.sql(
                "INSERT INTO rate_limit_bucket SELECT 'gone', int4send(i), '', now() - interval '1 s' FROM generate_series(1, 12000) i");
        call(0, "fifty").acquireAndAwait();

        await().atMost(Duration.ofMinutes(1))
                .until(() -> server.sql("SELECT count(*) FROM rate_limit_bucket WHERE name = 'gone'")
                        .equals("0"));
        assertThat(call(1, "fifty").peekAndAwait().used()).isOne();
    }
}
