package dev.ratelimit.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nodes of different releases exchange these bytes, so they must never change. */
class AdminCodecTest {
    private static final String CHANGE_BYTES =
            "0000003c000361706900056c696d6974000261620003616e6e0003312f7300046e6f6e6500047573657200046f"
                    + "6c676100000000000000050000000000000009";
    private static final String REPORT_BYTES =
            "000000380003617069000000000000000700000000000000030000001f0000001b000261620003616e6e000000"
                    + "000000000000040000000000000001";
    private static final StoredChange CHANGE =
            new StoredChange(new StoredChange.Target("api", "limit", "ab"), "ann", "1/s", "none", "user", "olga", 5, 9);

    @Test
    void aChange() {
        assertThat(AdminCodec.encode(List.of(CHANGE))).asHexString().isEqualToIgnoringCase(CHANGE_BYTES);
        assertThat(AdminCodec.changes(HexFormat.of().parseHex(CHANGE_BYTES))).containsExactly(CHANGE);
    }

    @Test
    void aReport() {
        List<PolicyCalls> report =
                List.of(new PolicyCalls("api", 7, 3, List.of(new CallerCalls("ab", "ann", "", 4, 1, ""))));

        assertThat(AdminCodec.encodeReport(report)).asHexString().isEqualToIgnoringCase(REPORT_BYTES);
        assertThat(AdminCodec.report(HexFormat.of().parseHex(REPORT_BYTES))).isEqualTo(report);
    }

    @Test
    void fieldsThatALaterReleaseAppendsAreSkipped() {
        String longer = "%08x%s0000000000ffff".formatted(CHANGE_BYTES.length() / 2 + 3, CHANGE_BYTES.substring(8));

        assertThat(AdminCodec.changes(HexFormat.of().parseHex(longer + longer))).containsExactly(CHANGE, CHANGE);
    }
}
