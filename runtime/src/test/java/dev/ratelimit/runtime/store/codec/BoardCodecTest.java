package dev.ratelimit.runtime.store.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.Board.Topic;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bytes are those of the last release, so that a cluster can roll. */
class BoardCodecTest {

    private static final HexFormat HEX = HexFormat.of();
    private static final String DIGEST = "00000000000000d1";
    private static final String NO_BLOCK = "00000000";
    private static final Map<Topic, String> OWN =
            Map.of(Topic.CHANGES, "c1", Topic.DIGEST, DIGEST, Topic.REPORT, "e1", Topic.REGULARS, "f1");

    private final BoardCodec codec = new BoardCodec(topic -> HEX.parseHex(OWN.get(topic)));
    private final Map<Topic, String> heard = new EnumMap<>(Topic.class);

    private String answerTo(String message) {
        byte[] answer = codec.read(HEX.parseHex(message), (topic, value) -> heard.put(topic, HEX.formatHex(value)));
        return answer == null ? null : HEX.formatHex(answer);
    }

    private String post(Topic topic, String value) {
        return HEX.formatHex(codec.post(topic, HEX.parseHex(value)));
    }

    @Test
    void postsAndQuestions() {
        assertThat(post(Topic.DIGEST, DIGEST)).isEqualTo("05" + "0000000000000000" + DIGEST + NO_BLOCK + NO_BLOCK);
        assertThat(post(Topic.CHANGES, "c2")).isEqualTo("06" + "0000000000000000" + DIGEST + "00000001c2" + NO_BLOCK);
        assertThat(post(Topic.WALL_CLOCK, "ab")).isEqualTo("07ab");
        assertThat(HEX.formatHex(codec.question(Topic.REPORT)))
                .isEqualTo("05" + "0000000000000001" + DIGEST + NO_BLOCK + NO_BLOCK);
        assertThat(HEX.formatHex(codec.question(Topic.REGULARS))).isEqualTo("09");
        assertThat(answerTo("09")).isEqualTo("08f1");
    }

    @Test
    void anAnswerRepeatsTheIdAndHasTheChangesOnlyIfTheDigestsDiffer() {
        String id = "0000000000000063";

        assertThat(answerTo("05" + id + DIGEST + NO_BLOCK + NO_BLOCK))
                .isEqualTo("06" + id + DIGEST + NO_BLOCK + "00000001e1");
        assertThat(answerTo("05" + id + "00000000000000d2" + "00000001c2" + NO_BLOCK))
                .isEqualTo("06" + id + DIGEST + "00000001c1" + "00000001e1");
        assertThat(heard).isEqualTo(Map.of(Topic.CHANGES, "c2"));
    }

    @Test
    void aPostedDigestIsAnsweredOnlyIfItDiffers() {
        String id = "0000000000000000";

        assertThat(answerTo("05" + id + DIGEST + NO_BLOCK + NO_BLOCK)).isNull();
        assertThat(answerTo("05" + id + "00000000000000d2" + NO_BLOCK + NO_BLOCK))
                .isEqualTo("06" + id + DIGEST + "00000001c1" + NO_BLOCK);
    }

    @Test
    void anAnswerHasAllThreeTopicsAndAnUnknownKindNone() {
        assertThat(answerTo("63ff")).isNull();
        assertThat(heard).isEmpty();

        assertThat(answerTo("06" + "0000000000000001" + DIGEST + NO_BLOCK + "00000001e2"))
                .isNull();
        assertThat(heard).isEqualTo(Map.of(Topic.CHANGES, "", Topic.DIGEST, DIGEST, Topic.REPORT, "e2"));
    }
}
