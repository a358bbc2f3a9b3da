package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TwoNodes.class)
class WebSocketsIT {
    private static final String TRY_AGAIN_LATER = "1013";
    private static final String EXCEPTION = "RateLimitExceededException";

    @ParameterizedTest
    @CsvSource({
        "blocking, worker",
        "plain, event-loop",
        "void, event-loop",
        "uni, event-loop",
        "multi, event-loop",
        "both, event-loop",
        "inner, event-loop"
    })
    void aMessageIsChargedToItsConnectionsCaller(String endpoint, String thread) throws Exception {
        Checks.eachCallerGetsTwoCalls((node, who) -> message(node, who, endpoint), thread, TRY_AGAIN_LATER);
    }

    @Test
    void eachMessageOfAConnectionIsCharged() throws Exception {
        try (ClientSocket socket = ClientSocket.open(0, Who.user(), "/sockets/uni")) {
            assertThat(answers(socket.send("1").send("2").send("3"), 3))
                    .containsExactly(Here.EVENT_LOOP, Here.EVENT_LOOP, TRY_AGAIN_LATER);
        }
    }

    @Test
    void aMultiOfMessagesIsChargedOnce() throws Exception {
        try (ClientSocket socket = ClientSocket.open(1, Who.user(), "/sockets/both")) {
            for (int i = 0; i < 5; i++) {
                assertThat(socket.send("again").next().text()).isEqualTo(Here.EVENT_LOOP);
            }
        }
    }

    @Test
    void aRefusedOpenIsA429() throws Exception {
        assertThat(Checks.eachCallerGetsTwoCalls((node, who) -> greeting(node, who, "open"), Here.EVENT_LOOP, "429"))
                .allSatisfy(refusal -> assertThat(refusal.retryAfterSeconds()).isBetween(1000L, 1800L));
    }

    @Test
    void aWrongPasswordIsAnsweredOnce() throws Exception {
        Checks.aWrongPasswordIsAnsweredOnce((node, who) -> greeting(node, who, "open"), "429");
    }

    @Test
    void aWrongPasswordThatNothingCheckedAtTheUpgradeIsNoUser() throws Exception {
        assertThat(message(0, Who.anonymous().withPassword("wrong"), "uni").text())
                .isEqualTo(Here.EVENT_LOOP);
    }

    @Test
    void theSlotOfAnOpenIsHeldWhileTheConnectionIs() throws Exception {
        Who who = Who.user();
        try (ClientSocket socket = ClientSocket.open(0, who, "/chat")) {
            assertThat(answers(socket.send("a").send("b").send("c"), 4))
                    .containsExactly("Welcome", "a", "Slow down", "Slow down");
            assertThat(ClientSocket.open(1, who, "/chat").next().text()).isEqualTo("429");
        }
        Checks.soon().untilAsserted(() -> {
            try (ClientSocket socket = ClientSocket.open(1, who, "/chat")) {
                assertThat(socket.next().text()).isEqualTo("Welcome");
            }
        });
    }

    @Test
    void theSlotOfAMultiIsHeldUntilTheClientLeaves() throws Exception {
        Checks.aSlotIsHeldUntilTheClientLeaves(
                (node, who) -> {
                    ClientSocket socket = ClientSocket.open(node, who, "/sockets/hold");
                    return new Checks.Held(socket.send("start").next(), socket::abort);
                },
                TRY_AGAIN_LATER);
    }

    @Test
    void anAnnotationOnTheClassCoversOpeningAndMessagesInTheirOrder() throws Exception {
        try (ClientSocket socket = ClientSocket.open(1, Who.anonymous(), "/sockets/whole-class")) {
            assertThat(answers(socket.send("a").send("b").send("c").send("d"), 5))
                    .containsExactly(Here.EVENT_LOOP, "a", "b", EXCEPTION, EXCEPTION);
        }
    }

    @Test
    void aRefusedMultiGoesToOnError() throws Exception {
        Who who = Who.user();
        assertThat(message(0, who, "handled-multi").text()).isEqualTo("hello");
        assertThat(greeting(1, who, "handled-multi").text()).isEqualTo(EXCEPTION);
    }

    @Test
    void aHeaderKeyReadsTheHandshake() throws Exception {
        for (Who who : List.of(Who.withApiKey(), Who.withApiKey())) {
            assertThat(message(0, who, "api-key").text()).isEqualTo(Here.EVENT_LOOP);
            assertThat(message(1, who, "api-key").text()).isEqualTo(TRY_AGAIN_LATER);
        }
        assertThat(message(0, Who.user(), "api-key").text()).isEqualTo("1008");
    }

    @ParameterizedTest
    @CsvSource({"rooms, worker, 429", "accounts, event-loop, 1013"})
    void anOpenMayBeKeyedByItsPath(String endpoint, String thread, String refusal) throws Exception {
        for (String name : List.of(Who.name(), Who.name())) {
            assertThat(greeting(0, Who.anonymous(), endpoint + "/" + name).text())
                    .isEqualTo(thread);
            assertThat(greeting(1, Who.anonymous(), endpoint + "/" + name).text())
                    .isEqualTo(refusal);
        }
    }

    @Test
    void aRefusedOpenClosesEvenIfOnErrorAnswersIt() throws Exception {
        String path = "polite/" + Who.name();
        assertThat(greeting(0, Who.anonymous(), path).text()).isEqualTo("Welcome");

        try (ClientSocket socket = ClientSocket.open(1, Who.anonymous(), "/sockets/" + path)) {
            assertThat(answers(socket, 2)).containsExactly("Sorry", TRY_AGAIN_LATER);
        }
    }

    @Test
    void aClientThatOutrunsAQueueGetsEveryAnswerInOrder() throws Exception {
        List<String> sent = IntStream.range(0, 300).mapToObj(String::valueOf).toList();

        try (ClientSocket socket = ClientSocket.open(0, Who.user(), "/sockets/paced")) {
            for (String text : sent) {
                socket.send(text);
            }
            assertThat(answers(socket, sent.size())).isEqualTo(sent);
        }
    }

    @Test
    void aGuessWhoseClientLeavesStaysCharged() throws Exception {
        Who who = Who.user();

        assertThat(List.of(message(0, who, "slow-guess"), message(1, who, "slow-guess"), message(0, who, "slow-guess")))
                .map(Answer::text)
                .containsExactly("checking", "checking", TRY_AGAIN_LATER);
    }

    @Test
    void theCostMayComeFromTheMessage() throws Exception {
        try (ClientSocket socket = ClientSocket.open(0, Who.user(), "/sockets/binary")) {
            assertThat(answers(socket.send(new byte[6]).send(new byte[4]).send(new byte[1]), 3))
                    .containsExactly("6 bytes", "4 bytes", TRY_AGAIN_LATER);
        }
    }

    @Test
    void aMessageFailsIfItsMethodThrows() throws Exception {
        try (ClientSocket socket = ClientSocket.open(0, Who.user(), "/sockets/guess")) {
            Checks.onlyFailuresCount(
                    password -> socket.send(password).next(), Here.EVENT_LOOP, "WrongGuess", EXCEPTION);
        }
    }

    /** One of the nodes has to ask the other. With a queue, the second connection also waits for its turn. */
    @ParameterizedTest
    @ValueSource(strings = {"open-asks-store", "open-queues"})
    void messagesForAMultiThatArriveWhileTheOpenWaitsAreAllDelivered(String endpoint) throws Exception {
        String path = "/sockets/" + endpoint + "/" + Who.name();
        List<String> sent = IntStream.range(0, 20).mapToObj(String::valueOf).toList();
        for (int node : TwoNodes.BOTH) {
            try (ClientSocket socket = ClientSocket.open(node, Who.anonymous(), path)) {
                sent.forEach(socket::send);
                assertThat(socket.next().text()).isEqualTo("Welcome");
                assertThat(answers(socket, sent.size())).isEqualTo(sent);
            }
        }
    }

    @Test
    void anOpenConnectionHoldsNoTokenOfAPathThatCountsFailures() throws Exception {
        Who who = Who.anonymous();
        List<ClientSocket> sockets = new ArrayList<>();
        for (int node : List.of(0, 1, 0)) {
            Answer greeting = Checks.unlessRefused(
                    () -> {
                        sockets.add(ClientSocket.open(node, who, "/sockets/guarded"));
                        return sockets.get(sockets.size() - 1).next();
                    },
                    "429");
            assertThat(greeting.text()).isEqualTo("Welcome");
        }
        sockets.forEach(ClientSocket::close);
    }

    private static Answer message(int node, Who who, String endpoint) throws InterruptedException {
        try (ClientSocket socket = ClientSocket.open(node, who, "/sockets/" + endpoint)) {
            return socket.send("hello").next();
        }
    }

    private static Answer greeting(int node, Who who, String endpoint) throws InterruptedException {
        try (ClientSocket socket = ClientSocket.open(node, who, "/sockets/" + endpoint)) {
            return socket.next();
        }
    }

    private static List<String> answers(ClientSocket socket, int count) throws InterruptedException {
        List<String> answers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            answers.add(socket.next().text());
        }
        return answers;
    }
}
