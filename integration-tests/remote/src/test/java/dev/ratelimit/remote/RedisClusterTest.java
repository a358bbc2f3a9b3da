package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.RedisProcess;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.RedisProcess#isAvailable", disabledReason = "redis-server is not installed")
class RedisClusterTest extends StoreContract {
    private final DatabaseClients clients = new DatabaseClients();
    private List<RedisProcess> masters;

    @Override
    void startNodes() throws IOException {
        masters = RedisProcess.cluster();
        for (RedisProcess master : masters) {
            await().until(() -> master.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
        }
        masters.forEach(master -> clients.addTo(
                nodes,
                new RedisOptions().setType(RedisClientType.CLUSTER).setConnectionString(master.url()),
                Map.of()));
    }

    @Override
    @AfterAll
    void stop() throws IOException {
        super.stop();
        clients.close();
        for (RedisProcess master : masters) {
            master.close();
        }
    }

    @Test
    void everyCallCountsOnceWhileSlotsMove() throws Exception {
        RedisProcess target = masters.get(0);
        FutureTask<String> reshard = new FutureTask<>(() -> target.cli(
                "--cluster",
                "reshard",
                target.address(),
                "--cluster-from",
                "all",
                "--cluster-to",
                target.cli("CLUSTER", "MYID"),
                "--cluster-slots",
                "3000",
                "--cluster-yes"));
        int rounds = 0;
        do {
            assertThat(passing(300, turn -> nodes.at(turn).policy("billed").key(caller + turn)))
                    .isEqualTo(300);
            if (rounds++ == 0) {
                new Thread(reshard).start();
            }
        } while (!reshard.isDone() && rounds < 5000);

        assertThat(reshard.get()).contains("Moving slot");
        assertThat(rounds).isGreaterThan(2);
        assertThat(IntStream.range(0, 300)
                        .mapToLong(turn -> nodes.at(0)
                                .policy("billed")
                                .key(caller + turn)
                                .peekAndAwait()
                                .used()))
                .containsOnly((long) rounds);
    }
}
