package dev.ratelimit.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ChangeViewTest {
    @Test
    void aStrangersKeyCannotForgeALineOfTheLog() {
        StoredChange change = new StoredChange(
                new StoredChange.Target("api", "limit", "ab"),
                "x\"\r\nERROR \u001b[31m$1",
                "blocked",
                "none",
                "user",
                "olga",
                0,
                StoredChange.NO_END);

        assertThat(ChangeView.of(change, 0).toString().replace('\\', '/'))
                .isEqualTo("Rate limit policy 'api': limit of \"x/u0022/u000d/u000aERROR /u001b[31m$1\" (id ab)"
                        + " changed from 'none' to 'blocked' by \"olga\"");
    }
}
