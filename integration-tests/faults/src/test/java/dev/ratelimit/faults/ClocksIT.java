package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes whose wall clocks are really wrong, through libfaketime. Without it this is skipped, unless it is required. */
class ClocksIT {

    private static final Path OFFSET = Path.of("target/clock-offset").toAbsolutePath();

    @Test
    void clocksThatDifferAndStepChangeNothing() throws Exception {
        Optional<Path> library = findLibrary();
        assertThat(library.isPresent() || !Boolean.getBoolean("faketime.required"))
                .as("libfaketime is installed")
                .isTrue();
        if (library.isEmpty()) {
            System.out.println("Skipping the test of wrong clocks: libfaketime is not installed");
        }
        assumeTrue(library.isPresent());
        setOffset("-30");
        NodeSpec right = NodeSpec.standard().withPatientStore();
        NodeSpec wrong = right.withVariable("LD_PRELOAD", library.orElseThrow().toString())
                .withVariable("FAKETIME_TIMESTAMP_FILE", OFFSET.toString())
                .withVariable("FAKETIME_CACHE_DURATION", "1")
                .withVariable("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                .withVariable("FAKETIME_FORCE_MONOTONIC_FIX", "0");

        try (Rig rig = new Rig("clocks", List.of(wrong, right, right))) {
            Rig.Run run = rig.during("wrong clocks", Rig.ALL, () -> {
                for (int seconds : List.of(-30, 3600, -3600)) {
                    setOffset("%+d".formatted(seconds));
                    await().untilAsserted(() -> assertThat(rig.ask(0, "wall-clock") - System.currentTimeMillis())
                            .isCloseTo(seconds * 1000L, within(2000L)));
                    Thread.sleep(1500);
                }
            });
            run.assertWithin(Rig.BUSY, "busy");
            assertThat(run.of("drained").admitted()).isZero();
            assertThat((long) run.of("busy").admitted())
                    .isGreaterThan(Rig.BUSY.allowedIn(run.of("busy").span()) * 9 / 10);
            Map<Integer, Long> byNode = run.of("busy").all().stream()
                    .filter(Call::admitted)
                    .collect(Collectors.groupingBy(call -> call.request().uri().getPort(), Collectors.counting()));
            assertThat(byNode.values())
                    .hasSize(3)
                    .allMatch(count -> count > run.of("busy").admitted() / 5);

            aClockThatIsFortyDaysAheadStartsNoNewMonth(rig);
        }
    }

    private static void aClockThatIsFortyDaysAheadStartsNoNewMonth(Rig rig) throws Exception {
        long boundary = rig.ask(1, "resets-at/monthly", "new");
        Rig.ALL.forEach(
                node -> assertThat(rig.ask(node, "hold/monthly", "spent")).isOne());

        setOffset("+40d");
        await().until(() -> rig.ask(0, "wall-clock") - System.currentTimeMillis()
                > Duration.ofDays(39).toMillis());

        Rig.ALL.forEach(
                node -> assertThat(rig.ask(node, "hold/monthly", "spent")).isNegative());
        await().untilAsserted(
                        () -> assertThat(rig.ask(0, "resets-at/monthly", "new")).isEqualTo(boundary));
    }

    private static void setOffset(String seconds) throws IOException {
        Files.move(
                Files.writeString(OFFSET.resolveSibling("next-offset"), seconds + "\n"),
                OFFSET,
                StandardCopyOption.ATOMIC_MOVE);
    }

    private static Optional<Path> findLibrary() {
        return Stream.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib")
                .map(directory -> Path.of(directory, "faketime", "libfaketimeMT.so.1"))
                .filter(Files::exists)
                .findFirst();
    }
}
