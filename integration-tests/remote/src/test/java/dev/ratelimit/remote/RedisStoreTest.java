package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.RedisProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.RedisProcess#isAvailable", disabledReason = "redis-server is not installed")
class RedisStoreTest extends StoreContract {
    private final DatabaseClients clients = new DatabaseClients();
    private RedisProcess server;

    @Override
    void startNodes() throws IOException {
        server = RedisProcess.started();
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
    void everyKeyHasThePrefixAndABucketExpiresWhenItIsFull() throws IOException {
        server.cli("FLUSHALL");
        call(0, "fifty").cost(25).acquireAndAwait();

        List<String> keys = server.cli("KEYS", "*").lines().toList();
        assertThat(keys).allMatch(key -> key.startsWith("rate-limit:application:"));
        String bucket =
                keys.stream().filter(key -> key.contains(":key:")).findFirst().orElseThrow();
        assertThat(Long.parseLong(server.cli("TTL", bucket))).isBetween(43_200L, 43_230L);
    }
}
