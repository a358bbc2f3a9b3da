package dev.ratelimit.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.bench.Series.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
    @TempDir
    Path out;

    @Test
    void reportsMediansAndTheirRatioFromSavedRows() throws IOException {
        save(Row.CLUSTER_HOT, series(Role.OURS, 5, 9000, 3000, 4000), series(Role.BASELINE, 5, 100, 90, 500));

        assertThat(Table.of(Result.loadAll(out))).contains("4,000 decisions/s (3,000-9,000) | **40** | 30: met");
        assertThat(Chart.of(Result.loadAll(out))).contains(">40</text>");
    }

    @Test
    void aGoodRatioDoesNotHideAWorseTail() throws IOException {
        save(Row.CLUSTER_KEYS, series(Role.OURS, 9, 6000), series(Role.BASELINE, 5, 100));

        assertThat(Table.of(Result.loadAll(out))).contains("**60** | 50: MISSED (p99 is not lower)");
    }

    @Test
    void moreHeapIsWorse() throws IOException {
        save(Row.HEAP, series(Role.OURS, 0, 400), series(Role.BASELINE, 0, 200));

        assertThat(Table.of(Result.loadAll(out))).contains("**0.5** | 1: MISSED (ratio, over 160 bytes)");
    }

    @Test
    void oneLongWaitInAFreezeMissesTheTarget() throws IOException {
        save(Row.FREEZE, series(Role.OURS, 0, 100, 200, 1200), series(Role.BESIDE, 0, 10));
        assertThat(Table.of(Result.loadAll(out))).contains("200 ms (100-1,200) |  | met |");

        save(Row.FREEZE, series(Role.OURS, 0, 100, 200, 1300), series(Role.BESIDE, 0, 10));
        assertThat(Table.of(Result.loadAll(out))).contains("200 ms (100-1,300) |  | MISSED (over 1250 ms) |");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rows=nothing", "rounds=0", "warmup=soon", "speed=1", "local"})
    void aMistakenOptionIsAnsweredWithTheOptions(String argument) {
        assertThatThrownBy(() -> Options.parse(argument))
                .hasMessageContaining("is not a")
                .hasMessageContaining("cluster-keys");
    }

    private void save(Row row, Series... series) throws IOException {
        Result.save(row, List.of(series), Options.parse("out=" + out));
    }

    private static Series series(Role role, double p99, double... values) {
        return new Series(
                "",
                role,
                role.name(),
                Arrays.stream(values)
                        .mapToObj(value -> new Sample(value, 1, p99, Double.NaN, 1))
                        .toList());
    }
}
