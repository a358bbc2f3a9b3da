package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.entries.proto.Text;
import io.grpc.Metadata;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TwoNodes.class)
class GrpcIT {
    private static final String REFUSED = "RESOURCE_EXHAUSTED";
    private static final Text HELLO = Text.newBuilder().setValue("hello").build();

    private static List<GrpcClient> clients;

    @BeforeAll
    static void connect() {
        clients = TwoNodes.BOTH.stream().map(GrpcClient::new).toList();
    }

    @AfterAll
    static void disconnect() {
        clients.forEach(GrpcClient::close);
    }

    @ParameterizedTest
    @CsvSource({
        "Reactive/Unary, event-loop, 1",
        "Reactive/ServerStream, event-loop, 3",
        "Reactive/ClientStream, event-loop, 1",
        "Reactive/BothStream, event-loop, 3",
        "Reactive/BlockingUnary, worker, 1",
        "Reactive/BlockingBothStream, worker, 3",
        "Observers/Unary, event-loop, 1",
        "Observers/ServerStream, event-loop, 3",
        "Observers/ClientStream, event-loop, 1",
        "Observers/BothStream, event-loop, 3",
        "Observers/BlockingUnary, worker, 1",
        "Observers/BlockingBothStream, worker, 3",
        "Reactive/Inner, event-loop, 1"
    })
    void eachCallerHasItsOwnBucketAndAStreamIsChargedOnce(String method, String thread, int messages) throws Exception {
        String expected = String.join(" ", Collections.nCopies(messages, thread));
        assertThat(Checks.eachCallerGetsTwoCalls((node, who) -> call(node, who, method, HELLO), expected, REFUSED))
                .allSatisfy(refusal -> assertThat(refusal.retryAfterSeconds()).isBetween(1000L, 1800L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Reactive/Hold", "Observers/Hold"})
    void aSlotIsHeldUntilTheClientCancels(String method) throws Exception {
        Checks.aSlotIsHeldUntilTheClientLeaves(
                (node, who) -> {
                    GrpcClient.Sent sent = clients.get(node).send(method, GrpcClient.metadata(who), HELLO);
                    return new Checks.Held(sent.first.get(), () -> sent.call.cancel("Enough", null));
                },
                REFUSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Reactive/Hold", "Observers/Hold"})
    void aSlotIsHeldUntilTheConnectionBreaks(String method) throws Exception {
        Checks.aSlotIsHeldUntilTheClientLeaves(
                (node, who) -> {
                    GrpcClient client = new GrpcClient(node);
                    Answer first = client.send(method, GrpcClient.metadata(who), HELLO)
                            .first
                            .get();
                    if (first.text().equals(REFUSED)) {
                        client.close();
                    }
                    return new Checks.Held(first, client);
                },
                REFUSED);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aHeaderKeyReadsTheValueThatTheServiceSees(int node) throws Exception {
        Who who = Who.withApiKey();
        assertThat(call(node, who, "Reactive/ByApiKey", HELLO).text()).isEqualTo(Here.EVENT_LOOP);

        Metadata twice = GrpcClient.metadata(Who.withApiKey(), who);
        assertThat(clients.get(node)
                        .send("Reactive/ByApiKey", twice, HELLO)
                        .whole
                        .get()
                        .text())
                .isEqualTo(REFUSED);
        assertThat(call(node, Who.user(), "Reactive/ByApiKey", HELLO).text()).isEqualTo("INVALID_ARGUMENT");
    }

    @Test
    void whatHttpAnswersWith503IsUnavailable() throws Exception {
        Who who = Who.user();
        assertThat(call(0, who, "Reactive/Busy", HELLO).text()).isEqualTo(Here.EVENT_LOOP);
        assertThat(call(1, who, "Reactive/Busy", HELLO).text()).isEqualTo("UNAVAILABLE");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theKeyAndTheCostMayComeFromTheMessageAndBeSettled(int node) throws Exception {
        Text.Builder message = Text.newBuilder().setValue(Who.name());
        assertThat(metered(node, message.setCost(11))).as("never fits").isEqualTo(new Answer(REFUSED, -1));
        assertThat(metered(node, message.setCost(0)).text()).isEqualTo("INVALID_ARGUMENT");
        assertThat(metered(node, message.setCost(4)).text()).isEqualTo(Here.EVENT_LOOP);
        assertThat(metered(node, message.setCost(3)).text()).isEqualTo(REFUSED);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aCallFailsUnlessItsStatusIsOk(int node) throws Exception {
        Who who = Who.user();
        Checks.onlyFailuresCount(
                password -> call(
                        node,
                        who,
                        "Observers/Guess",
                        Text.newBuilder().setValue(password).build()),
                Here.EVENT_LOOP,
                "UNKNOWN",
                REFUSED);
    }

    @ParameterizedTest
    @CsvSource({"0, Observers/Queued", "1, Observers/Queued", "0, Reactive/Queued", "1, Reactive/Queued"})
    void aWaiterLeavesWithItsClient(int node, String method) throws Exception {
        Who who = Who.user();
        assertThat(call(node, who, method, HELLO).text()).isEqualTo(Here.EVENT_LOOP);
        Checks.aWaiterLeavesWithItsClient(node, () -> {
            GrpcClient.Sent sent = clients.get(node).send(method, GrpcClient.metadata(who), HELLO);
            return () -> sent.call.cancel("Enough", null);
        });
    }

    /** Only the second node serves gRPC on its HTTP port. Each repetition has a key of its own, which either node may own. */
    @RepeatedTest(6)
    void aPathAndAnAnnotationChargeOnceAndAreRefusedTogether() throws Exception {
        Who who = Who.anonymous();
        assertThat(call(1, who, "Reactive/ByPathAndAnnotation", HELLO).text()).isEqualTo(Here.EVENT_LOOP);
        assertThat(call(1, who, "Reactive/ByPathAndAnnotation", HELLO).text()).isEqualTo(REFUSED);

        for (int left = 2; left > 0; left--) {
            assertThat(Checks.unlessRefused(() -> call(1, who, "Reactive/ByPath", HELLO), REFUSED)
                            .text())
                    .isEqualTo("hello");
        }
        Answer ofPath = call(1, who, "Reactive/ByPath", HELLO);
        assertThat(ofPath.text()).isEqualTo(REFUSED);
        assertThat(ofPath.retryAfterSeconds()).isBetween(1000L, 1200L);
    }

    @Test
    void aPathsPolicyGoesByTheStatusOfTheCall() throws Exception {
        Who who = Who.anonymous();
        Text right = Text.newBuilder().setValue(AnyUser.PASSWORD).build();
        List<String> answers = new ArrayList<>();
        for (Text guess : List.of(right, right, right, HELLO, HELLO, right)) {
            answers.add(call(1, who, "Reactive/GuessByPath", guess).text());
        }

        assertThat(answers.subList(0, 3)).containsOnly(AnyUser.PASSWORD);
        assertThat(answers.subList(3, 6)).containsExactly("UNAUTHENTICATED", "UNAUTHENTICATED", REFUSED);
    }

    @Test
    void aMethodSettlesWhatItsPathHasPaid() throws Exception {
        Who who = Who.anonymous();

        assertThat(call(1, who, "Reactive/SettleByPath", HELLO).text()).isEqualTo("hello");
        assertThat(call(1, who, "Reactive/SettleByPath", HELLO).text()).isEqualTo(REFUSED);
    }

    /** The annotation refuses on the first node, and the path on the second. */
    @Test
    void aPushbackFitsIn32Bits() throws Exception {
        Who who = Who.anonymous();
        assertThat(call(0, who, "Reactive/Rare", HELLO).text()).isEqualTo(Here.EVENT_LOOP);
        for (int node : TwoNodes.BOTH) {
            assertThat(call(node, who, "Reactive/Rare", HELLO))
                    .isEqualTo(new Answer(REFUSED, Integer.MAX_VALUE / 1000));
        }
    }

    private static Answer metered(int node, Text.Builder message) throws Exception {
        return call(node, Who.user(), "Observers/Metered", message.build());
    }

    private static Answer call(int node, Who who, String method, Text message) throws Exception {
        return clients.get(node)
                .send(method, GrpcClient.metadata(who), message)
                .whole
                .get();
    }
}
