package dev.ratelimit.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.Policy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpEndTest {

    private static LimitRequest request(String... more) {
        Policy policy = Rules.of("login", "5/h", "unlimited", more).policy();
        return LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # status, login, denial, fails before authentication, fails after it
            200, none,  NONE,                false, false
            404, none,  NONE,                false, false
            401, none,  NONE,                true,  true
            500, none,  NONE,                true,  true
            0,   none,  NONE,                true,  true
            401, none,  WITHOUT_CREDENTIALS, false, false
            401, none,  WITH_CREDENTIALS,    true,  true
            302, wrong, NONE,                true,  true
            401, wrong, WITHOUT_CREDENTIALS, true,  true
            401, right, NONE,                true,  true
            403, right, WITH_CREDENTIALS,    false, true
            500, right, NONE,                false, true
            0,   right, NONE,                false, true
            """)
    void whichStatusIsAFailure(int status, String login, HttpEnd.Denial denial, boolean before, boolean after) {
        CallOutcome outcome = new HttpEnd.Status(status, login.equals("wrong"), login.equals("right"), denial);

        assertThat(outcome.isFailure(request("count=failures", "paths=/*"))).isEqualTo(before);
        assertThat(outcome.isFailure(request("count=failures", "paths=/*", "key=user")))
                .isEqualTo(after);
        assertThat(outcome.isFailure(request("count=failures"))).isEqualTo(after);
    }
}
