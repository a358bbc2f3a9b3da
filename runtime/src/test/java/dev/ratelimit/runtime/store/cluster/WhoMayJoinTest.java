package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static dev.ratelimit.runtime.store.cluster.Calls.used;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WhoMayJoinTest {

    @Test
    void onlyNodesWithATrustedCertificateAndTheSameNamesJoin(@TempDir Path directory) throws Exception {
        KeyStore ours = Certificates.create(directory, "ours");
        MutualTls trusted = Certificates.tls(ours, ours);
        MutualTls foreign = Certificates.tls(Certificates.create(directory, "foreign"), ours);

        try (TestCluster cluster = new TestCluster(7, 100)) {
            cluster.startNode(0, cluster.settings(0, "shop", "live", trusted));
            cluster.startNode(1, cluster.settings(1, "shop", "live", trusted));
            cluster.awaitSettled();
            BucketKey key = cluster.keyOwnedBy(1);
            take(cluster, 0, key, 20).join();

            List<ClusterSettings> strangers = List.of(
                    cluster.settings(2, "shop", "live", null),
                    cluster.settings(3, "shop", "live", Certificates.tls(null, ours)),
                    cluster.settings(4, "shop", "live", foreign),
                    cluster.settings(5, "bank", "live", trusted),
                    cluster.settings(6, "shop", "staging", trusted));
            IntStream.range(2, 7)
                    .mapToObj(node -> CompletableFuture.runAsync(
                            () -> cluster.startNode(node, strangers.get(node - 2)), task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);

            for (int node = 2; node < 7; node++) {
                assertThat(cluster.store(node).nodes()).as("node %d", node).isOne();
                assertThat(used(cluster, node, key)).isZero();
                cluster.store(node).clear().toCompletableFuture().join();
            }
            assertThat(cluster.store(0).nodes()).isEqualTo(2);
            assertThat(used(cluster, 0, key)).isEqualTo(20);
        }
    }
}
