package dev.ratelimit.runtime.store.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.cluster.TestCluster;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One node that stops and starts again, and what can be wrong with its folder. */
class RestartTest {
    @TempDir
    Path folder;

    private void saveWithThreeUsed() {
        try (SavingNode node = SavingNode.start(folder)) {
            node.use("daily", "ann", 3);
        }
    }

    private long leftAfterRestart() {
        try (SavingNode node = SavingNode.start(folder)) {
            return node.left("daily", "ann");
        }
    }

    @Test
    void ratesQuotasAndLockoutsSurviveButCallsInProgressDoNot() {
        Path missing = folder.resolve("not/yet");
        try (SavingNode node = SavingNode.start(missing, clock -> clock.catchUp(TimeUnit.DAYS.toNanos(40)))) {
            List.of("daily", "total", "monthly", "exports").forEach(policy -> node.use(policy, "ann", 3));
            node.lockOut("ann");
        }
        for (int restart = 0; restart < 2; restart++) {
            try (SavingNode node = SavingNode.start(missing)) {
                assertThat(Stream.of("daily", "total", "monthly").map(policy -> node.left(policy, "ann")))
                        .containsOnly(2L);
                assertThat(node.lockout("ann")).isBetween(Duration.ofMinutes(179), Duration.ofMinutes(181));
                assertThat(node.call("exports", "ann").peekAllAndAwait().limits())
                        .map(PlanUsage.OfLimit::used)
                        .containsExactly(3L, 0L);
            }
        }
    }

    @Test
    void timeStoppedCountsAsRefill() {
        try (SavingNode node = SavingNode.start(folder)) {
            node.use("daily", "ann", 5);
            node.use("monthly", "ann", 5);
            node.lockOut("ann");
        }
        try (SavingNode node = SavingNode.startLater(folder, Duration.ofHours(10))) {
            assertThat(node.left("daily", "ann")).isEqualTo(2);
            assertThat(node.lockout("ann")).isZero();
        }
        try (SavingNode node = SavingNode.startLater(folder, Duration.ofDays(32))) {
            assertThat(node.left("monthly", "ann")).isEqualTo(5);
        }
    }

    @Test
    void aWallClockThatWentBackCountsAsNoTime() {
        try (SavingNode node = SavingNode.startLater(folder, Duration.ofDays(400))) {
            node.use("daily", "ann", 3);
            node.lockOut("ann");
        }
        try (SavingNode node = SavingNode.start(folder)) {
            assertThat(node.left("daily", "ann")).isEqualTo(2);
            node.engine().advance(Duration.ofHours(5));
            assertThat(node.left("daily", "ann")).isEqualTo(3);
            assertThat(node.lockout("ann")).isZero();
        }
    }

    @Test
    void aRestoredBucketTakesGiveBacksAndItsResetSurvives() {
        saveWithThreeUsed();
        try (SavingNode node = SavingNode.start(folder)) {
            node.call("daily", "ann").cost(2).acquireAndAwait().settle(1);
            assertThat(node.left("daily", "ann")).isEqualTo(1);
            node.call("daily", "ann").resetAndAwait();
        }
        assertThat(leftAfterRestart()).isEqualTo(5);
    }

    @Test
    void liveChangesSurviveUntilTheyEndOrADeploymentWins() {
        try (SavingNode node = SavingNode.start(folder)) {
            node.admin().change("daily", Map.of("per-key", "9/d"), null);
            node.admin().byKey("daily", "bob").limit("blocked", Duration.ofHours(2));
        }
        try (SavingNode node = SavingNode.startLater(folder, Duration.ofHours(1))) {
            assertThat(List.of(node.left("daily", "ann"), node.left("daily", "bob")))
                    .containsExactly(9L, 0L);
        }
        try (SavingNode node = SavingNode.startLater(folder, Duration.ofHours(3))) {
            assertThat(node.left("daily", "bob")).isEqualTo(9);
        }
        try (SavingNode node = SavingNode.start(folder, "policies.daily.per-key=7/d")) {
            assertThat(node.left("daily", "ann")).isEqualTo(7);
        }
    }

    @Test
    void aDamagedFileOfFormat1IsSetAsideAndNamed() throws IOException {
        for (int number = 1; number <= 2; number++) {
            assertIsSetAside("buckets", new byte[] {'Q', 'R', 'L'}, "buckets.damaged-" + number, "is damaged");
        }
    }

    @Test
    void aDamagedRecordIsLoggedAndCostsNoOtherBucket() throws IOException {
        try (SavingNode node = SavingNode.start(folder)) {
            IntStream.range(0, 50).forEach(i -> node.use("monthly", "caller-" + i, 3));
        }
        byte[] bytes = Files.readAllBytes(log());
        bytes[bytes.length / 2] ^= 1;
        Files.write(log(), bytes);

        try (LoggedLines lines = new LoggedLines();
                SavingNode node = SavingNode.start(folder)) {
            assertThat(IntStream.range(0, 50).filter(i -> node.left("monthly", "caller-" + i) != 2))
                    .hasSizeLessThanOrEqualTo(1);
            assertThat(lines.at("ERROR")).singleElement().asString().contains("is damaged in 1 place");
        }
    }

    @Test
    void aFileThatCannotBeReadForAMomentIsLoadedLaterAndAdded(@TempDir Path elsewhere) throws IOException {
        try (SavingNode node = SavingNode.start(folder)) {
            node.use("monthly", "ann", 3);
        }
        Path name = log();
        Path saved = Files.move(name, elsewhere.resolve("saved"));
        // Reading a directory fails, even for root.
        Path unreadable = Files.createDirectory(elsewhere.resolve("target"));
        Files.createSymbolicLink(name, unreadable);

        try (SavingNode node = SavingNode.start(folder)) {
            node.use("monthly", "ann", 1);
            assertThatThrownBy(() -> node.left("monthly", "ann")).isInstanceOf(StoreUnavailableException.class);
            Files.move(saved, unreadable, StandardCopyOption.REPLACE_EXISTING);
            node.awaitLeft("monthly", "ann", 1);
        }
        assertThat(folder).isDirectoryNotContaining("glob:**damaged*");
    }

    @Test
    void aLogThatIsLargeForTheHeapIsReadInParts() throws IOException {
        try (SavingNode node = SavingNode.start(folder)) {
            IntStream.range(0, 200).forEach(i -> node.use("daily", "caller-" + i, 1));
        }

        try (LoggedRun run = new LoggedRun(List.of(log()), () -> {}, 4 * Files.size(log()))) {
            assertThat(run.buckets(new SaveTime(0, 0)).map(SavedBucket::key))
                    .hasSize(200)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aNewerReleasesFileIsSetAsideAndNamed() throws IOException {
        byte[] newer = new FileRecord(FileRecord.Kind.VERSION, new SaveTime(0, 0), new byte[] {3}).toBytes();

        assertIsSetAside("buckets-1-1.log", newer, "buckets-1-1.log.newer-1", "needs a newer release");
    }

    private void assertIsSetAside(String file, byte[] content, String name, String problem) throws IOException {
        Files.write(folder.resolve(file), content);
        try (LoggedLines log = new LoggedLines()) {
            assertThat(leftAfterRestart()).isEqualTo(5);
            assertThat(log.at("ERROR")).singleElement().asString().contains(problem, "" + folder.resolve(name));
        }
        assertThat(folder.resolve(name)).hasBinaryContent(content);
    }

    @Test
    void aFullDiskFailsNoCallAndKeepsWhatWasSaved() throws IOException {
        Path full = Path.of("/dev/full");
        assumeTrue(Files.exists(full), "needs a device that is always full");
        Path next = folder.resolve("buckets-1-2.log");
        try (LoggedLines log = new LoggedLines()) {
            try (SavingNode node = SavingNode.start(folder)) {
                node.use("daily", "ann", 3);
                Files.createSymbolicLink(next, full);
                resetUntil(node, () -> !log.at("WARN").isEmpty());
                node.use("daily", "ann", 1);
            }
            assertThat(List.of(log.at("WARN"), log.at("ERROR")))
                    .allSatisfy(lines ->
                            assertThat(lines).singleElement().asString().contains("cannot be saved to " + folder));
        }
        Files.delete(next);

        assertThat(leftAfterRestart()).isEqualTo(2);
    }

    @Test
    void theLogIsCompactedAndAnIdleNodeWritesNothing() throws Exception {
        try (SavingNode node = SavingNode.start(folder)) {
            node.use("daily", "ann", 3);
            resetUntil(
                    node,
                    () -> Files.notExists(folder.resolve("buckets-1-1.log"))
                            && Files.exists(folder.resolve("buckets-1-2.log")));
            node.use("daily", "the last", 1);
            node.engine().storage().control().sweep();
            Thread.sleep(1200);
            long size = Files.size(log());
            Thread.sleep(1200);
            assertThat(Files.size(log())).isEqualTo(size);
        }

        assertThat(leftAfterRestart()).isEqualTo(2);
    }

    /** Keeps changing the same few thousand buckets, once the node's first full save is behind it. */
    private static void resetUntil(SavingNode node, BooleanSupplier done) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(700));
        TestCluster.await("the compaction", () -> {
            IntStream.range(0, 6000)
                    .forEach(i -> node.call("daily", "caller-" + i).resetAndAwait());
            return done.getAsBoolean();
        });
    }

    private Path log() throws IOException {
        List<List<Path>> runs = new FolderFiles(folder).runs();
        assertThat(runs).hasSize(1);
        assertThat(runs.get(0)).hasSize(1);
        return runs.get(0).get(0);
    }

    @Test
    void anOldFileUndoesNeitherAResetNorAnUndo(@TempDir Path elsewhere) throws IOException {
        try (SavingNode node = SavingNode.start(folder)) {
            List.of("daily", "monthly").forEach(policy -> node.use(policy, "ann", 3));
            node.lockOut("ann");
            node.admin().byKey("daily", "bob").limit("blocked", null);
        }
        Path old = Files.copy(log(), elsewhere.resolve("old"));
        try (SavingNode node = SavingNode.start(folder)) {
            List.of("daily", "monthly", "login")
                    .forEach(policy -> node.call(policy, "ann").resetAndAwait());
            node.admin().byKey("daily", "bob").removeLimit();
        }
        Files.copy(old, folder.resolve("buckets-9-1.log"));

        try (SavingNode node = SavingNode.start(folder)) {
            assertThat(List.of(node.left("daily", "ann"), node.left("monthly", "ann"), node.left("daily", "bob")))
                    .containsOnly(5L);
            assertThat(node.lockout("ann")).isZero();
        }
    }

    @Test
    void aFileInPlaceOfTheFolderStopsStartUp() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        assertThatThrownBy(() -> SavingNode.start(file))
                .isInstanceOf(ConfigurationException.class)
                .hasMessage("quarkus.rate-limit.store.directory=%s: %s is a file. Name a folder", file, file);
    }

    /** Root may write to a folder whatever its permissions, but not to a read-only mount. Only the child sees the mount. */
    @Test
    void aReadOnlyFolderStopsStartUp() throws Exception {
        List<String> mounting = List.of(
                "unshare", "-rm", "sh", "-c", "mount -t tmpfs -o ro tmpfs \"$0\" && exec \"$@\"", folder.toString());
        assertThat(folder.toFile().setWritable(false)).isTrue();
        boolean isRoot = Files.isWritable(folder);
        assumeTrue(
                !isRoot
                        || new ProcessBuilder("sh", "-c", "unshare -rm true")
                                        .start()
                                        .waitFor()
                                == 0,
                "cannot mount");

        assertThat(outputOf(otherJvm(isRoot ? mounting : List.of())))
                .contains("quarkus.rate-limit.store.directory=" + folder + ": the folder is read-only");
    }

    /** The attempt in this JVM must not drop the lock that keeps the other JVM out. */
    @Test
    void aFolderInUseStopsStartUpInThisJvmAndInAnother() throws Exception {
        try (SavingNode node = SavingNode.start(folder)) {
            node.use("daily", "ann", 3);
            assertThatThrownBy(() -> SavingNode.start(folder))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("another node is using the folder");
            assertThat(outputOf(otherJvm(List.of()))).contains("another node is using the folder");
        }
        assertThat(leftAfterRestart()).isEqualTo(2);
    }

    @Test
    void aKillKeepsWhatWasAppendedAndTheRunBefore() throws Exception {
        int callers = 50_000;
        try (SavingNode node = SavingNode.start(folder)) {
            IntStream.range(0, callers).forEach(i -> node.use("daily", "caller-" + i, 1));
        }
        Path next = folder.resolve("buckets-2-1.log");
        Process jvm = otherJvm(List.of());
        try {
            jvm.getOutputStream().write("ann\nann\nann\n".getBytes(StandardCharsets.UTF_8));
            jvm.getOutputStream().flush();
            TestCluster.await("the calls to be saved", () -> next.toFile().length() > 100_000 && hasThreeUsed(next));
        } finally {
            jvm.toHandle().destroyForcibly();
            jvm.waitFor();
        }
        try (LoggedLines log = new LoggedLines();
                SavingNode node = SavingNode.start(folder)) {
            assertThat(node.left("daily", "ann")).isEqualTo(2);
            assertThat(node.engine().storage().status().keys()).isEqualTo(callers + 1);
            assertThat(log.at("ERROR")).isEmpty();
        }
    }

    private static boolean hasThreeUsed(Path log) {
        try (LoggedRun run = new LoggedRun(List.of(log), () -> {})) {
            return run.buckets(new SaveTime(0, 0))
                    .anyMatch(bucket -> bucket.state().levels().get(0).roundedUp() == 3);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Process otherJvm(List<String> under) throws IOException {
        List<String> command = new ArrayList<>(under);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.jboss.logging.provider=jdk",
                "-cp",
                System.getProperty("java.class.path"),
                SavingNode.class.getName(),
                folder.toString()));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static String outputOf(Process jvm) throws IOException {
        jvm.getOutputStream().close();
        return new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
}
