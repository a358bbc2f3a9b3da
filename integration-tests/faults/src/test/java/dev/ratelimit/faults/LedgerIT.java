package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.faults.LedgerFaults.Kind;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.harness.ScalingCluster;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * Clients note every answer on a monthly quota while the nodes go through faults. After each fault, every caller's count
 * is compared with the calls that were admitted.
 *
 * <p>By default each {@link Kind} happens once. {@code -Dledger.faults=100} picks at least so many at random, {@code
 * -Dledger.seed} changes the choices, and {@code -Dledger.only=STOP_TWO,SPLIT} restricts the kinds. If a fault needs
 * another number of nodes, the scaling that comes first is judged as a fault of its own.
 */
class LedgerIT {
    private static final long SEED = Long.getLong("ledger.seed", 1);
    private static final int RANDOM_FAULTS = Integer.getInteger("ledger.faults", 0);
    private static final String ONLY = System.getProperty("ledger.only", "");

    /** The heap is small so that a flood fills it. Ten callers use up their quota, so that there are refusals too. */
    private static final NodeSpec SPEC = CountsClient.withPolicies(
                    NodeSpec.standard().withFlag("-Xmx96m"), 1_000_000)
            .withProperty("quarkus.rate-limit.policies.quota.overrides.small.keys", "0,1,2,3,4,5,6,7,8,9")
            .withProperty("quarkus.rate-limit.policies.quota.overrides.small.limit", "20 per calendar month");

    /** A server knows no splits between nodes, and keeps no copies on them. */
    private static final List<Kind> ON_A_SERVER =
            List.of(Kind.STOP_ALL, Kind.KILL_TWO, Kind.SHORT_FREEZE, Kind.RESET, Kind.SCALE_UP, Kind.FLOOD);

    private static final NodeSpec SMALL_SERVER = SPEC.withProperty("quarkus.rate-limit.store.max-keys", "5000");

    private final Random random = new Random(SEED);
    private final CountsClient client = new CountsClient();
    private final Ledger ledger = new Ledger(LedgerTraffic.CALLERS);
    private final LedgerReport report = new LedgerReport();
    private int faultsSoFar;

    /** More than the store holds. */
    private int floodAddresses = 100_000;

    @Test
    void inACluster() throws Exception {
        Path directory = newDirectory();
        AtomicInteger folders = new AtomicInteger();
        run(
                directory,
                List.of(Kind.values()),
                () -> SPEC.withProperty(
                        "quarkus.rate-limit.store.directory",
                        directory.resolve("folder-" + folders.incrementAndGet()).toString()));
    }

    @Test
    @EnabledIf(
            value = "dev.ratelimit.harness.RedisProcess#isAvailable",
            disabledReason = "redis-server is not installed")
    void inRedis() throws Exception {
        try (RedisProcess redis = RedisProcess.started()) {
            runOnServer(SMALL_SERVER.withRedis(redis));
        }
    }

    @Test
    @EnabledIf(
            value = "dev.ratelimit.harness.PostgresProcess#isAvailable",
            disabledReason = "postgresql is not installed")
    void inPostgres() throws Exception {
        try (PostgresProcess postgres = PostgresProcess.started()) {
            runOnServer(SMALL_SERVER.withPostgres(postgres));
        }
    }

    @Test
    void onAnInfinispanServer() throws Exception {
        try (Server server = Server.start(1)) {
            runOnServer(SMALL_SERVER.withServer(server.hosts()));
        }
    }

    private void runOnServer(NodeSpec spec) throws Exception {
        floodAddresses = 15_000;
        run(newDirectory(), ON_A_SERVER, () -> spec);
    }

    private static Path newDirectory() throws IOException {
        return Files.createTempDirectory(
                Files.createDirectories(Path.of("target/ledger").toAbsolutePath()), "seed-" + SEED + "-");
    }

    private void run(Path directory, List<Kind> usual, Supplier<NodeSpec> newSpec) throws Exception {
        String where = "-Dledger.seed=" + SEED + ", with the nodes' logs in " + directory;
        System.out.println("Ledger test " + where);
        try (ScalingCluster cluster = new ScalingCluster(Rig.APPLICATION, directory, LedgerNodes.MAX);
                LedgerTraffic traffic = new LedgerTraffic(cluster, client, ledger, random)) {
            LedgerNodes nodes = new LedgerNodes(cluster, client, newSpec);
            nodes.start(nodes.create(3));
            nodes.awaitWhole();
            LedgerCheckpoint checkpoint = new LedgerCheckpoint(nodes, client, ledger);
            checkpoint.prepare();
            assertThat(checkpoint.check().problems()).as("before any fault").isEmpty();
            runSchedule(usual, new LedgerFaults(nodes, client, ledger, traffic, random, floodAddresses), checkpoint);
        } catch (Exception | AssertionError e) {
            throw new AssertionError("Could not go on at fault " + faultsSoFar + " of " + where, e);
        } finally {
            report.printTable();
        }
        assertThat(report.failures()).as(where).isEmpty();
    }

    private void runSchedule(List<Kind> usual, LedgerFaults faults, LedgerCheckpoint checkpoint) throws Exception {
        List<Kind> kinds = ONLY.isEmpty()
                ? usual
                : Stream.of(ONLY.split(",")).map(Kind::valueOf).toList();
        if (RANDOM_FAULTS == 0) {
            for (Kind kind : kinds) {
                scaleAndJudge(kind, faults, checkpoint);
            }
        }
        while (faultsSoFar < RANDOM_FAULTS) {
            scaleAndJudge(kinds.get(random.nextInt(kinds.size())), faults, checkpoint);
        }
    }

    private void scaleAndJudge(Kind kind, LedgerFaults faults, LedgerCheckpoint checkpoint) throws Exception {
        while (size(faults) < kind.minNodes) {
            judge(Kind.SCALE_UP, faults, checkpoint);
        }
        while (size(faults) > kind.maxNodes) {
            judge(Kind.SCALE_DOWN, faults, checkpoint);
        }
        judge(kind, faults, checkpoint);
    }

    private void judge(Kind kind, LedgerFaults faults, LedgerCheckpoint checkpoint) throws Exception {
        faultsSoFar++;
        int nodesBefore = size(faults);
        long start = System.nanoTime();
        LedgerTraffic traffic = faults.traffic();
        traffic.resume();
        faults.cause(kind, () -> {
            traffic.pause();
            LedgerCheckpoint.Result away = checkpoint.check();
            report.add(faultsSoFar, kind + ", while away", nodesBefore, size(faults), since(start), away);
            traffic.resume();
        });
        traffic.pause();
        LedgerCheckpoint.Result result = checkpoint.check();
        report.add(faultsSoFar, kind.name(), nodesBefore, size(faults), since(start), result);

        assertThat(result.counts()).as("the counts after %s", kind).isNotEmpty();
        assertThat(result.comparison().admitted())
                .as("calls admitted during %s", kind)
                .isPositive();
        ledger.startFrom(result.counts());
        if (!result.problems().isEmpty()) {
            checkpoint.prepare();
        }
    }

    private static int size(LedgerFaults faults) {
        return faults.nodes().indexes().size();
    }

    private static Duration since(long startNanos) {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
