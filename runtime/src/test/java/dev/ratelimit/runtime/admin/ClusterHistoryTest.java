package dev.ratelimit.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.time.FakeTime;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterHistoryTest {
    private final FakeTime time = new FakeTime();
    private final ClusterHistory history = new ClusterHistory(time);

    /** Of a node that has admitted so many calls in each slot, and has seen so many nodes. */
    private static Board.Post post(String node, List<Integer> nodes, List<Integer> admitted) {
        byte[] report = AdminCodec.encodeReport(List.of());
        byte[] hour = AdminCodec.encodeHistory(
                new NodeHistory(node, 0, nodes, Map.of("api", new NodeHistory.Calls(admitted, admitted))));
        return new Board.Post(
                node,
                ByteBuffer.allocate(report.length + hour.length)
                        .put(report)
                        .put(hour)
                        .array());
    }

    @Test
    void countsAreSummedOverTheNodesAndASlotThatALostNodeHasNotReportedIsAGap() {
        time.advance(NodeHistory.SLOT_NANOS + FakeTime.SECOND);
        history.note(List.of(post("lost", List.of(2, 2), List.of(5, 1))));
        time.advance(NodeHistory.SLOT_NANOS);
        history.note(List.of(post("up", List.of(2, 2, 1), List.of(7, 8, 9))));

        assertThat(history.of("api", 3)).map(ClusterHistory.Point::admitted).containsExactly(12L, null, 9L);
    }
}
