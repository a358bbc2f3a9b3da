package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ratelimit.harness.Calls;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A method whose bucket is on another node runs as if it had not waited. Each case has 100 new users, so about two thirds of
 * its calls wait for another node.
 */
@ExtendWith(SharedNodes.class)
class ThreadsIT {

    private static final int USERS = 100;

    static Stream<String> returnTypes() {
        return Stream.of("plain", "uni", "stage", "multi");
    }

    static Stream<String> methods() {
        return Stream.of("endpoint/", "bean/").flatMap(place -> returnTypes().map(place::concat));
    }

    static Stream<String> methodsThatCanWaitOnAnEventLoop() {
        return methods().filter(method -> !method.equals("bean/plain"));
    }

    @ParameterizedTest
    @MethodSource("methodsThatCanWaitOnAnEventLoop")
    void onAnEventLoop(String method, Nodes nodes) {
        assertEachUserSeesItself(nodes, "event-loop", method, user -> user);
    }

    @ParameterizedTest
    @MethodSource("methods")
    void onAWorker(String method, Nodes nodes) {
        assertEachUserSeesItself(nodes, "worker", method, user -> user);
    }

    @ParameterizedTest
    @MethodSource("returnTypes")
    @EnabledForJreRange(
            min = JRE.JAVA_21,
            disabledReason = "Quarkus builds such endpoints only when Maven runs on Java 21 or later")
    void anEndpointOnAVirtualThread(String returnType, Nodes nodes) {
        assertEachUserSeesItself(nodes, "virtual", "endpoint/" + returnType, user -> user);
    }

    @ParameterizedTest
    @MethodSource("returnTypes")
    void aBeanOnAVirtualThread(String returnType, Nodes nodes) {
        assumeTrue(
                nodes.withVirtualThreads().isPresent(),
                "Virtual threads need Java 21 or later, and none was found. Name one with -D" + NewerJdk.PROPERTY
                        + "=<directory>");
        int node = nodes.withVirtualThreads().orElseThrow();

        assertEachUserSeesItself(nodes, "virtual", "bean/" + returnType, user -> node);
    }

    @Test
    void aPlainBeanMethodOnAnEventLoopFailsWithTheCure(Nodes nodes) {
        String complaint =
                nodes.at(0, Nodes.newUser()).get("/event-loop/bean/plain").asString();

        assertThat(complaint).contains("InnerBean", "plain", "event loop", "Uni");
    }

    private static void assertEachUserSeesItself(
            Nodes nodes, String thread, String method, IntUnaryOperator nodeOfUser) {
        String path = "/" + thread + "/" + method;
        List<String> users = Stream.generate(Nodes::newUser).limit(USERS).toList();

        Calls first = nodes.load().atOnce(USERS, n -> nodes.request(nodeOfUser.applyAsInt(n), users.get(n), path));

        assertThat(first.all()).allSatisfy(call -> {
            String user = call.request().caller();
            assertThat(call.body()).isEqualTo("scope=%s identity=%s mdc=%s thread=%s", user, user, user, thread);
        });
        // Each was charged under its own name, and has nothing left.
        Calls second =
                nodes.load().atOnce(USERS / 5, n -> nodes.request(nodeOfUser.applyAsInt(n + 1), users.get(n), path));
        assertThat(second.all()).allMatch(call -> call.refused());
    }
}
