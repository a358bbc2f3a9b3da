package dev.ratelimit.runtime.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same calls pass, wait and fail here as under NGINX's {@code limit_req}. */
class NginxTest {

    private static final String REQUIRED = "nginx.required";
    private static final Duration LENGTH = Duration.ofMillis(1500);
    /** NGINX decides by one clock and logs another, and cuts both to milliseconds. */
    private static final long ROUNDING_MILLIS = 2;

    private static final int ATTEMPTS = 4;

    @TempDir
    Path directory;

    private Path program;

    @BeforeEach
    void findNginx() {
        Optional<Path> found = Nginx.find();
        if (Boolean.getBoolean(REQUIRED)) {
            assertThat(found).as("nginx, which -D%s asks for", REQUIRED).isPresent();
        } else if (found.isEmpty()) {
            String message = "SKIPPED: the comparison with NGINX needs nginx on the PATH (Debian: nginx-light)";
            System.err.println(message);
            Assumptions.abort(message);
        }
        program = found.orElseThrow();
    }

    static Stream<Setting> settings() {
        Zone tenAtOnce = new Zone("5r/s", "burst=9 nodelay", "5/s burst 10");
        return Stream.of(
                new Setting(new Zone("10r/s", "", "10/s burst 1"), null),
                new Setting(new Zone("1r/s", "burst=5", "1/s queue 5"), null),
                new Setting(new Zone("1r/s", "burst=5 nodelay", "1/s burst 6"), null),
                new Setting(new Zone("5r/s", "burst=12 delay=8", "5/s burst 9 queue 4"), null),
                new Setting(tenAtOnce, new Zone("10r/s", "burst=14 nodelay", "10/s burst 15")),
                new Setting(tenAtOnce, new Zone("20r/s", "burst=12", "20/s queue 12")));
    }

    @ParameterizedTest
    @MethodSource("settings")
    void seededBurstsMeetTheSameFates(Setting setting) throws Exception {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<Fate> theirs = play(setting, Arrival.bursts(setting.toString().hashCode() + (long) attempt, LENGTH));
            List<Arrival> seen = theirs.stream().map(Fate::arrival).toList();
            List<Fate> ours = Replay.of(setting, seen);
            if (!partAtAnEdge(setting, seen, theirs, ours)) {
                assertThat(kinds(ours)).as("ours for %s", theirs).isEqualTo(kinds(theirs));
                assertThat(kinds(theirs)).contains(Fate.Kind.PASSED, Fate.Kind.REJECTED);
                assertSameWaits(theirs, ours);
                System.out.println(setting + ": "
                        + new TreeMap<>(
                                theirs.stream().collect(Collectors.groupingBy(Fate::kind, Collectors.counting()))));
                return;
            }
        }
        throw new AssertionError("Every attempt differed from NGINX just as a token returned");
    }

    /** We differ here on purpose: a call takes a global place only when it has left its own queue. */
    @Test
    void oneCallersBacklogFillsTheServersQueueOnlyInNginx() throws Exception {
        Setting setting =
                new Setting(new Zone("1r/m", "burst=3", "1/m queue 3"), new Zone("2r/m", "burst=3", "2/m queue 3"));
        List<Arrival> arrivals = new ArrayList<>(Collections.nCopies(4, new Arrival(0, "greedy")));
        arrivals.add(new Arrival(50, "modest"));

        try (Nginx nginx = new Nginx(program, directory, setting)) {
            nginx.send(arrivals);
            Fate modest = nginx.fates(2).get(1);
            assertThat(modest.arrival().caller()).isEqualTo("modest");
            assertThat(modest.kind()).isEqualTo(Fate.Kind.REJECTED);
        }
        assertThat(Replay.of(setting, arrivals).get(4)).isEqualTo(new Fate(arrivals.get(4), Fate.Kind.DELAYED, 29_950));
    }

    private List<Fate> play(Setting setting, List<Arrival> arrivals) throws IOException, InterruptedException {
        try (Nginx nginx = new Nginx(program, directory, setting)) {
            nginx.send(arrivals);
            return nginx.fates(arrivals.size());
        }
    }

    /**
     * Whether the first difference is a call that came so close to a token's return that the log cannot tell which was
     * first. The buckets differ from then on, so such a run proves nothing.
     */
    private static boolean partAtAnEdge(Setting setting, List<Arrival> seen, List<Fate> theirs, List<Fate> ours) {
        int call = Arrays.mismatch(kinds(theirs).toArray(), kinds(ours).toArray());
        return call >= 0
                && LongStream.of(-ROUNDING_MILLIS, ROUNDING_MILLIS)
                        .mapToObj(shift -> Replay.of(setting, shiftLast(seen.subList(0, call + 1), shift)))
                        .anyMatch(fates ->
                                fates.get(call).kind() == theirs.get(call).kind());
    }

    private static List<Arrival> shiftLast(List<Arrival> arrivals, long shift) {
        Arrival last = arrivals.get(arrivals.size() - 1);
        long moved = Math.max(0, last.millis() + shift);
        return Stream.concat(
                        arrivals.stream()
                                .limit(arrivals.size() - 1L)
                                .map(earlier -> new Arrival(Math.min(earlier.millis(), moved), earlier.caller())),
                        Stream.of(new Arrival(moved, last.caller())))
                .toList();
    }

    /** A busy machine can make NGINX late for some calls, but never early. A place in a queue is 50 ms or more. */
    private static void assertSameWaits(List<Fate> theirs, List<Fate> ours) {
        List<Long> lateness = IntStream.range(0, ours.size())
                .filter(call -> ours.get(call).kind() == Fate.Kind.DELAYED)
                .mapToObj(
                        call -> theirs.get(call).waitedMillis() - ours.get(call).waitedMillis())
                .sorted()
                .toList();
        if (!lateness.isEmpty()) {
            assertThat(lateness.get(0)).as("the least of %s", lateness).isGreaterThanOrEqualTo(-ROUNDING_MILLIS);
            assertThat(lateness.get(lateness.size() / 2))
                    .as("the median of %s", lateness)
                    .isLessThan(25);
        }
    }

    private static List<Fate.Kind> kinds(List<Fate> fates) {
        return fates.stream().map(Fate::kind).toList();
    }
}
