package dev.ratelimit.compatibility;

import static dev.ratelimit.compatibility.IntendedBreaks.Kind.HEADER;
import static dev.ratelimit.compatibility.IntendedBreaks.Kind.METRIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IntendedBreaksTest {
    private static final String LIST = """
            # A comment

            metric | calls_total | Rename `calls_total`
            """;
    private static final String CHANGELOG = """
            ## Next release

            ### Rename `calls_total`

            It is now `decisions_total`.
            """;

    private final IntendedBreaks intended = new IntendedBreaks(LIST, CHANGELOG);

    @Test
    void aListedBreakWithItsStepPasses() {
        assertThat(intended.problems(METRIC, List.of("calls_total"))).isEmpty();
    }

    @Test
    void anUnlistedBreakFailsWithTheLineToAdd() {
        assertThat(intended.problems(METRIC, List.of("calls_total", "calls_total policy")))
                .singleElement()
                .asString()
                .endsWith("metric | calls_total policy | <step>");
    }

    @Test
    void anEntryCountsOnlyForItsKind() {
        assertThat(intended.problems(HEADER, List.of())).isEmpty();
        assertThat(intended.problems(HEADER, List.of("calls_total")))
                .singleElement()
                .asString()
                .endsWith("header | calls_total | <step>");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Rename `calls_total`",
                "## Rename `calls_total`",
                "### Rename `calls_total` and more",
                "```\n### Rename `calls_total`\n```"
            })
    void aListedBreakWithoutItsStepFails(String changelog) {
        assertThat(new IntendedBreaks(LIST, changelog).problems(METRIC, List.of("calls_total")))
                .singleElement()
                .asString()
                .contains("no heading '### Rename `calls_total`'");
    }

    @Test
    void anEntryThatMatchesNoBreakFails() {
        assertThat(intended.problems(METRIC, List.of()))
                .singleElement()
                .asString()
                .contains("not a break", "calls_total");
    }

    @Test
    void aNameThatIsGoneIsABreakAndANewOneIsNot() {
        assertThat(intended.problems(METRIC, List.of("calls_total", "keys", "nodes"), List.of("nodes", "new")))
                .singleElement()
                .asString()
                .endsWith("metric | keys | <step>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"metric | calls_total", "metrics | calls_total | Step", "calls_total"})
    void aLineThatCannotBeReadFails(String line) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new IntendedBreaks(line, CHANGELOG))
                .withMessageEndingWith(line);
    }
}
