package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.runtime.engine.Engine;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "dev.ratelimit.harness.PostgresProcess#isAvailable", disabledReason = "postgresql is not installed")
class PostgresFaultsTest extends DatabaseFaults {

    @Override
    PostgresProcess start(Map<String, String> properties) throws IOException {
        PostgresProcess postgres = closing(PostgresProcess.started());
        IntStream.range(0, 2).forEach(node -> clients.addTo(nodes, postgres, properties));
        return postgres;
    }

    @Test
    void nodesThatCreateTheTableAtOnceAllUseIt() throws IOException {
        PostgresProcess postgres = closing(PostgresProcess.started());
        for (int round = 0; round < 5; round++) {
            postgres.sql("DROP TABLE IF EXISTS rate_limit_bucket");
            List<CompletableFuture<Engine>> starts = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> clients.addTo(nodes, postgres, Map.of()), task -> new Thread(task).start()))
                    .limit(4)
                    .toList();

            assertThat(starts).noneMatch(node -> node.join().storage().status().failing());
            starts.forEach(node -> nodes.stop(node.join()));
        }
    }

    @Test
    void aUserWhoMayNotCreateTheTableIsGivenTheSqlThatMakesItWork() throws IOException {
        PostgresProcess postgres = closing(PostgresProcess.started());
        postgres.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE USER limited PASSWORD 'right'");

        String message = catchThrowableOfType(
                        ConfigurationException.class,
                        () -> clients.addTo(nodes, postgres.url(), "limited", "right", Map.of()))
                .getMessage();
        postgres.sql(message.substring(message.indexOf("CREATE TABLE"), message.lastIndexOf(';')));

        assertThat(message).contains("remote.datasource=default", "permission denied");
        clients.addTo(nodes, postgres.url(), "limited", "right", Map.of());
        billed(0).acquireAndAwait();
        awaitBilled(1);
    }

    @Test
    void aWrongPasswordIsLoggedOnceAndNeverShown() throws Exception {
        PostgresProcess postgres = closing(PostgresProcess.started());

        assertNamesCauseOnce(
                () -> clients.addTo(nodes, postgres.url(), PostgresProcess.USER, "wr0ng-s3cret", Map.of()),
                "refuses the login",
                "wr0ng-s3cret");
    }

    @Test
    void tlsWorksOnlyWithATrustedCertificate() throws Exception {
        PostgresProcess postgres = closing(PostgresProcess.withTls());
        String url = postgres.url() + "?sslmode=verify-full";

        clients.addTo(
                nodes,
                url + "&sslrootcert=" + postgres.certificate(),
                PostgresProcess.USER,
                PostgresProcess.PASSWORD,
                Map.of());
        billed(0).acquireAndAwait();
        awaitBilled(1);

        assertNamesCauseOnce(
                () -> clients.addTo(
                        nodes,
                        url + "&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory",
                        PostgresProcess.USER,
                        PostgresProcess.PASSWORD,
                        Map.of()),
                "TLS handshake fails",
                PostgresProcess.PASSWORD);
    }

    @Test
    void aUrlThatCannotBeReadIsLoggedWithoutItsPassword() throws Exception {
        try (Warnings warnings = new Warnings("dev.ratelimit")) {
            clients.addTo(nodes, "jdbc:postgresql://127.0.0.1:1/shop?password=50%s3cret", "shop", "other", Map.of());

            assertThat(warnings.all())
                    .anyMatch(line -> line.contains("127.0.0.1:1/shop"))
                    .noneMatch(line -> line.contains("s3cret"));
        }
    }
}
