package dev.ratelimit.runtime.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Board.Topic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PeerBoardTest {

    private final List<Node> nodes = new ArrayList<>();

    private final class Node extends DirectPeers {
        final Board board;
        byte[] changes = {1};

        Node() {
            super(nodes);
            nodes.add(this);
            board = new PeerBoard(this);
            board.subscribe(
                    Topic.CHANGES,
                    () -> changes,
                    (node, heard) -> changes = heard.length > 0 && heard[0] > changes[0] ? heard : changes);
            board.subscribe(Topic.DIGEST, this::digest, (node, heard) -> {});
        }

        byte[] digest() {
            return Arrays.copyOf(changes, Long.BYTES);
        }
    }

    @Test
    void aDigestGoesToAllAfterAChangeOfMembersAndThenToEachInTurn() {
        Node first = Stream.generate(Node::new).limit(4).toList().get(0);

        first.board.post(Topic.DIGEST, first::digest);
        assertThat(nodes).map(node -> node.received).containsExactly(0, 1, 1, 1);

        nodes.get(2).changes = new byte[] {2};
        IntStream.range(0, 3).forEach(turn -> first.board.post(Topic.DIGEST, first::digest));
        assertThat(nodes.subList(1, 4)).map(node -> node.received).containsOnly(2);
        assertThat(first.changes).containsExactly(2);
    }

    @Test
    void onlyANodeThatDoesNotAnswerIsSilentEvenIfOthersHaveNothingToReport() {
        Stream.generate(Node::new).limit(3).toList().get(1).frozen = true;

        assertThat(nodes.get(0).board.read(Topic.REPORT))
                .map(Board.Post::isSilent)
                .containsExactly(false, true, false);
    }
}
