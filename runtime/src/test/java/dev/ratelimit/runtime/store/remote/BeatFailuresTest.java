package dev.ratelimit.runtime.store.remote;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.file.LoggedLines;
import java.net.ConnectException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BeatFailuresTest {
    private final Throwable untrusted =
            new ServerException(ServerException.Kind.SECURITY, "Not trusted", new CertificateException());
    private final BeatFailures failures = new BeatFailures("default");

    /** Which of so many beats try the server, if each attempt fails in this way. */
    private List<Integer> attempts(int beats, Throwable failure) {
        List<Integer> attempts = new ArrayList<>();
        for (int beat = 0; beat < beats; beat++) {
            if (!failures.skipBeat()) {
                attempts.add(beat);
                failures.add(failure);
            }
        }
        return attempts;
    }

    @Test
    void aServerThatIsDownIsTriedAtEveryBeat() {
        assertThat(attempts(4, new ConnectException())).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aCacheThatIsNotReadyIsReportedOnlyIfThatLasts() {
        Throwable notReady = new ServerException(
                ServerException.Kind.NOT_READY, "Not ready", new IllegalStateException("The cache is not ready"));
        try (LoggedLines log = new LoggedLines()) {
            attempts(3, notReady);
            failures.clear();
            attempts(3, notReady);
            assertThat(log.at("WARN")).isEmpty();

            attempts(9, notReady);
            assertThat(log.at("WARN")).singleElement().asString().contains("is not ready");
        }
    }

    @Test
    void aSecurityProblemIsTriedMoreAndMoreRarelyUntilABeatWorks() {
        assertThat(attempts(120, untrusted)).containsExactly(0, 2, 6, 14, 30, 60, 90);

        failures.clear();

        assertThat(attempts(7, untrusted)).containsExactly(0, 2, 6);
    }
}
