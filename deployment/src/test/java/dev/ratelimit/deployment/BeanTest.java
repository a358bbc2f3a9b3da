package dev.ratelimit.deployment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.NotRateLimited;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.faulttolerance.Timeout;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Methods that are not endpoints. */
class BeanTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app(
            """
            .default.global=2/h
            .named.per-key=1/h
            .scheduled.global=1/h
            .slow.global=1/h queue 5
            .guess.per-key=2/h
            .guess.count=failures
            quarkus.transaction-manager.default-transaction-timeout=1s
            quarkus.rest-client.upstream.url=http://127.0.0.1:${quarkus.http.test-port:8081}
            """,
            "quarkus-rest-client",
            "quarkus-scheduler",
            "quarkus-smallrye-fault-tolerance",
            "quarkus-narayana-jta");

    public record Order(Customer customer) {}

    public static class Customer {
        private final Optional<UUID> id;

        Customer(UUID id) {
            this.id = Optional.ofNullable(id);
        }

        public Optional<UUID> getId() {
            return id;
        }
    }

    @ApplicationScoped
    public static class Service {
        static final AtomicInteger RUNS = new AtomicInteger();
        static final AtomicInteger TICKS = new AtomicInteger();

        @Inject
        TransactionManager transactions;

        @RateLimited
        public String plain() {
            return "ok";
        }

        @RateLimited
        public static String statically() {
            return "ok";
        }

        @RateLimited
        public Uni<String> uni() {
            return Uni.createFrom().item("ok");
        }

        @RateLimited
        public Multi<String> multi() {
            return Multi.createFrom().items("ok");
        }

        @RateLimited
        public CompletableFuture<String> stage() {
            return completedFuture("ok");
        }

        @RateLimited(value = "named", keyFrom = "order.customer.id")
        public void place(Order order) {}

        @RateLimited
        @Retry(maxRetries = 4, jitter = 0)
        public void retried() {
            RUNS.incrementAndGet();
            throw new UnsupportedOperationException();
        }

        @RateLimited("slow")
        @Timeout(1400)
        @Transactional
        public boolean inTransaction() throws SystemException {
            return transactions.getStatus() == Status.STATUS_ACTIVE;
        }

        @RateLimited("guess")
        public Uni<String> guess(boolean right) {
            return right ? Uni.createFrom().item("ok") : Uni.createFrom().failure(new SecurityException());
        }

        @Scheduled(every = "1s")
        @RateLimited("scheduled")
        void tick() {
            TICKS.incrementAndGet();
        }
    }

    @ApplicationScoped
    @RateLimited
    public static class Whole {
        public String outer() {
            return inner() + inner();
        }

        public String inner() {
            return "ok";
        }
    }

    public interface Repository<T> {
        @RateLimited(value = "named", keyFrom = "id")
        void save(T id);
    }

    @ApplicationScoped
    public static class Names implements Repository<String> {
        @Override
        public void save(String renamed) {}
    }

    @RegisterRestClient(configKey = "upstream")
    @Path("/upstream")
    @RateLimited
    public interface Upstream {
        @GET
        String plain();

        @GET
        Uni<String> uni();

        @GET
        @NotRateLimited
        String free();
    }

    @Path("/")
    public static class Resource {
        @Inject
        Service service;

        @GET
        @Path("upstream")
        public String upstream() {
            return "ok";
        }

        @GET
        @Path("twice")
        public String twice() {
            return service.plain() + service.plain();
        }
    }

    @Singleton
    public static class Skipped {
        static final AtomicInteger COUNT = new AtomicInteger();

        void failed(@Observes io.quarkus.scheduler.FailedExecution execution) {
            COUNT.addAndGet(execution.getException().getCause() instanceof RateLimitExceededException ? 1 : 0);
        }
    }

    @Inject
    Service service;

    @Inject
    Whole whole;

    @Inject
    Names names;

    @Inject
    Vertx vertx;

    @Inject
    Engine engine;

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @RestClient
    Upstream upstream;

    @BeforeEach
    void reset() {
        Stream.of("default", "slow").forEach(policy -> limiter.policy(policy).resetAndAwait());
    }

    private static void admitsTwice(Runnable call) {
        call.run();
        call.run();
        assertThatThrownBy(call::run)
                .satisfiesAnyOf(
                        refused -> assertThat(refused).isInstanceOf(RateLimitExceededException.class),
                        wrapped -> assertThat(wrapped).hasCauseInstanceOf(RateLimitExceededException.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "static", "uni", "multi", "stage", "class", "client", "uni client"})
    void eachCallIsCharged(String kind) {
        admitsTwice(Map.<String, Runnable>of(
                        "plain",
                        service::plain,
                        "static",
                        Service::statically,
                        "uni",
                        () -> assertThat(service.uni().await().indefinitely()).isEqualTo("ok"),
                        "multi",
                        () -> assertThat(
                                        service.multi().collect().last().await().indefinitely())
                                .isEqualTo("ok"),
                        "stage",
                        () -> service.stage().join(),
                        "class",
                        whole::outer,
                        "client",
                        upstream::plain,
                        "uni client",
                        () -> assertThat(upstream.uni().await().indefinitely()).isEqualTo("ok"))
                .get(kind));
        assertThat(upstream.free()).isEqualTo("ok");
    }

    @Test
    void aUniIsChargedWhenSubscribedTo() {
        Uni<String> uni = service.uni();
        assertThat(limiter.policy("default").peekAndAwait().used()).isZero();
        admitsTwice(() -> assertThat(uni.await().indefinitely()).isEqualTo("ok"));
    }

    @Test
    void aBeansRefusalInsideARequestIsA429() {
        assertThat(Apps.statuses(2, "/twice")).containsExactly(200, 429);
    }

    @Test
    void keysComeFromPathsAndFromAnInterfacesParameter() {
        UUID id = UUID.randomUUID();
        service.place(new Order(new Customer(id)));
        service.place(new Order(new Customer(UUID.randomUUID())));
        assertThatThrownBy(() -> names.save(id.toString())).isInstanceOf(RateLimitExceededException.class);

        service.place(null);
        assertThatThrownBy(() -> service.place(new Order(new Customer(null))))
                .isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void aPlainMethodOnAnEventLoopFailsWithTheCure() {
        CompletableFuture<String> result =
                CompletableFuture.supplyAsync(service::plain, task -> vertx.runOnContext(ignored -> task.run()));
        assertThatThrownBy(result::join)
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Service#plain", "Return Uni");
    }

    @Test
    void retriesHappenInsideOneCharge() {
        assertThatThrownBy(service::retried).isInstanceOf(UnsupportedOperationException.class);
        assertThat(Service.RUNS).hasValue(5);
        assertThat(limiter.policy("default").peekAndAwait().used()).isEqualTo(1);
    }

    @Test
    void aWaitCountsAgainstNeitherTransactionNorTimeout() throws Exception {
        assertThat(service.inTransaction()).isTrue();
        java.util.concurrent.FutureTask<Boolean> second = new java.util.concurrent.FutureTask<>(service::inTransaction);
        new Thread(second).start();
        await().during(Duration.ofMillis(1500)).until(() -> engine.limiter().waiting("slow") == 1);
        limits.advance(Duration.ofHours(1));
        assertThat(second.get(10, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void onlyFailuresAreCounted() {
        for (boolean right : List.of(true, true, true, false, true, false)) {
            assertThat(service.guess(right)
                            .onFailure(SecurityException.class)
                            .recoverWithItem("wrong")
                            .await()
                            .indefinitely())
                    .isEqualTo(right ? "ok" : "wrong");
        }
        assertThatThrownBy(() -> service.guess(true).await().indefinitely())
                .isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void aScheduledMethodIsRefusedLikeAnyOther() {
        await().until(() -> Skipped.COUNT.get() > 0);
        assertThat(Service.TICKS.get()).isBetween(1, 2);
    }
}
