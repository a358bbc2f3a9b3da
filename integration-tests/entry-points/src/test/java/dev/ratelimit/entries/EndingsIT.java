package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.entries.Driver.ReturnType;
import dev.ratelimit.entries.Driver.Rule;
import dev.ratelimit.entries.endings.Work.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs one table of endings through every {@link Driver} and return type, and checks the call's token, its slot, and whether it counts as a
 * failure. The seed picks each call's node and key, and which calls run side by side. Try another with {@code -Dseed=}.
 */
@ExtendWith(TwoNodes.class)
class EndingsIT {

    private static final long SEED = Long.getLong("seed", 1);
    private static final String RUNNING = "started tokens=1 slots=1";
    private static final String ENDED = "started tokens=1 slots=0";

    /** When the work gets its result. A stream has begun its response by then, unless that is at once. */
    private enum When {
        AT_ONCE,
        LATER,
        AFTER_CLIENT_LEFT,
        NEVER_STARTS
    }

    private enum Ending {
        RETURNS(When.AT_ONCE, Result.VALUE),
        THROWS(When.AT_ONCE, Result.EXCEPTION),
        THROWS_MAPPED(When.AT_ONCE, Result.MAPPED_EXCEPTION),
        RETURNS_LATER(When.LATER, Result.VALUE),
        THROWS_LATER(When.LATER, Result.EXCEPTION),
        CANCELLED(When.LATER, Result.CANCELLATION),
        NESTED_THEN_RETURNS(When.LATER, Result.VALUE),
        NESTED_THEN_THROWS(When.LATER, Result.EXCEPTION),
        LEFT_THEN_RETURNS(When.AFTER_CLIENT_LEFT, Result.VALUE),
        LEFT_THEN_THROWS(When.AFTER_CLIENT_LEFT, Result.EXCEPTION),
        LEFT_IN_QUEUE(When.NEVER_STARTS, Result.VALUE);

        final When when;
        final Result result;

        Ending(When when, Result result) {
            this.when = when;
            this.result = result;
        }
    }

    private static final ExecutorService CALLERS = Executors.newFixedThreadPool(6);
    private static final List<GrpcClient> GRPC = new ArrayList<>();

    @AfterAll
    static void stop() {
        CALLERS.shutdownNow();
        GRPC.forEach(GrpcClient::close);
    }

    @TestFactory
    List<DynamicTest> everyEndingAtEveryEntryPoint() {
        TwoNodes.BOTH.forEach(node -> GRPC.add(new GrpcClient(node)));
        Random random = new Random(SEED);
        List<Case> cases = new ArrayList<>();
        for (Driver driver : Driver.all(GRPC)) {
            for (ReturnType type : driver.types()) {
                for (Ending ending : Ending.values()) {
                    cases.add(new Case(driver, type, ending, random.nextInt(2), ending + "-" + random.nextLong()));
                }
            }
        }
        Collections.shuffle(cases, random);
        return cases.stream()
                .filter(Case::isPossible)
                .map(each -> {
                    Future<?> run = CALLERS.submit(each);
                    return DynamicTest.dynamicTest(each.toString(), run::get);
                })
                .toList();
    }

    private record Case(Driver driver, ReturnType type, Ending ending, int node, String key) implements Callable<Void> {

        boolean isPossible() {
            return switch (ending.when) {
                case AT_ONCE -> true;
                case LATER, AFTER_CLIENT_LEFT -> type != ReturnType.PLAIN;
                case NEVER_STARTS -> driver.rule() != Rule.RESULT_OF_MESSAGE;
            };
        }

        boolean isFailure() {
            boolean byStatus = driver.rule() == Rule.HTTP_STATUS;
            boolean streamHasBegun = type == ReturnType.MULTI && ending.when != When.AT_ONCE;
            if (byStatus && (streamHasBegun || ending.result == Result.MAPPED_EXCEPTION)) {
                return false;
            }
            return isCancelledByClient() || ending.result != Result.VALUE;
        }

        boolean isCancelledByClient() {
            return ending.when == When.AFTER_CLIENT_LEFT && driver.cancels().contains(type);
        }

        @Override
        public Void call() throws Exception {
            switch (ending.when) {
                case AT_ONCE -> ask("finish/" + ending.result);
                case NEVER_STARTS -> ask("take-turn");
                default -> {}
            }
            try (AutoCloseable client = driver.client().start(node, new Who(Map.of("X-Api-Key", key)), type, key)) {
                if (ending.when == When.NEVER_STARTS) {
                    expect("state", "queued tokens=1 slots=1");
                    client.close();
                    // Its turn stays used, since others may have queued behind it.
                    expect("state", "queued tokens=0 slots=0");
                } else {
                    finish(client);
                    expect("state", ENDED);
                }
                expect("outcome", isFailure() ? "failure" : "no failure");
            }
            return null;
        }

        private void finish(AutoCloseable client) throws Exception {
            if (ending.when == When.AT_ONCE) {
                return;
            }
            expect("state", RUNNING);
            if (ending.when == When.AFTER_CLIENT_LEFT) {
                client.close();
            }
            if (isCancelledByClient()) {
                expect("state", ENDED);
            } else if (type == ReturnType.BLOCKING && ending.when == When.AFTER_CLIENT_LEFT) {
                // Only an annotation shows that a method still runs.
                expect("state", driver.name().equals("paths") ? ENDED : RUNNING);
            }
            ask("finish/" + ending.result);
        }

        private void expect(String question, String answer) {
            Checks.soon()
                    .untilAsserted(
                            () -> assertThat(ask(question)).as("%s", this).isEqualTo(answer));
        }

        private String ask(String question) throws Exception {
            return Http.get(node, new Who(Map.of()), "/work/" + key + "/" + question)
                    .body();
        }

        @Override
        public String toString() {
            return "%s, %s, %s on node %d with seed %d".formatted(driver.name(), type, ending, node, SEED);
        }
    }
}
