package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySpellingsTest {
    private static ResolvedCaller resolve(Rules rules, Origin origin) {
        return Rules.CALLERS
                .resolve(rules.policy(), CallerHints.of(rules.policy().keySources(false), null), origin)
                .join();
    }

    private static ResolvedCaller sending(String... authorization) {
        return resolve(Rules.of("api", "1/h", "unlimited", "key=header:Authorization"), new Origin() {
            @Override
            public List<String> headers(String name) {
                return List.of(authorization);
            }
        });
    }

    private static ResolvedCaller claiming(Object value) {
        return resolve(
                Rules.of("api", "1/h", "unlimited", "key=claim:plan", "plan-from=claim:plan", "plans.pro=9/h"),
                new Origin() {
                    @Override
                    public CompletableFuture<User> user() {
                        return completedFuture(new User(() -> "ann", role -> false, name -> value));
                    }
                });
    }

    @ParameterizedTest
    @CsvSource({
        "basic YW5uOnB3ZA==, Basic YW5uOnB3ZA==",
        "BASIC   YW5uOnB3ZA, Basic YW5uOnB3ZA==",
        "Basic YW5uOnB3ZB==, Basic YW5uOnB3ZA==",
        "bEARER aB.c, Bearer aB.c",
        "dpop x, DPoP x",
        "apikey k, ApiKey k",
        "TOKEN k, Token k",
        "a-Plain-key, a-Plain-key"
    })
    void credentialsCountInTheirUsualSpellingWhichKeepsItsBucket(String sent, String usual) {
        assertThat(sending(sent).bucket())
                .isEqualTo(KeyDigest.start("api")
                        .text('s', "authorization")
                        .text('h', usual)
                        .perKey());
    }

    @Test
    void anOverrideMatchesInAnySpelling() {
        Rules rules = Rules.of(
                "api",
                "1/h",
                "unlimited",
                "key=header:Authorization",
                "overrides.bad.keys=X-KEY abc",
                "overrides.bad.limit=blocked");

        assertThat(Rules.CALLERS
                        .resolve(
                                rules.policy(), rules.request(0, 1).hints().withKey("api", "x-key abc"), Origin.NOWHERE)
                        .join()
                        .limits()
                        .isBlocked())
                .isTrue();
    }

    @Test
    void severalCredentialsAreNoKey() {
        assertThat(sending("Bearer junk", "Basic YW5uOnB3ZA==").missing()).isNotNull();
    }

    /** As a JSON library's string prints itself. */
    private record Quoted(String text) {
        @Override
        public String toString() {
            return '"' + text + '"';
        }
    }

    @Test
    void aClaimThatIsAnArrayNamesThePlanAndTheKey() {
        for (Object claim : List.of(
                List.of("pro"), List.of(new Quoted("pro")), Set.of("pro"), new String[] {"pro"}, new Quoted("pro"))) {
            assertThat(claiming(claim))
                    .isEqualTo(claiming("pro"))
                    .extracting(ResolvedCaller::plan)
                    .isEqualTo("pro");
        }
        assertThat(claiming(List.of(new Quoted("staff"), new Quoted("PRO"))).plan())
                .isEqualTo("pro");
        assertThat(claiming(List.of()).missing()).isNotNull();
    }

    @Test
    void aNullForTheAddressInAKeyFromCodeIsAMissingValue() {
        Policy policy = Rules.of("api", "1/h", "unlimited", "key=user,ip").policy();
        CallerHints anyone = CallerHints.of(policy.keySources(false), null);

        ResolvedCaller named = Rules.CALLERS.withoutPlan(policy, anyone.withKey("api", "ann", "192.0.2.1"));
        ResolvedCaller missing = Rules.CALLERS.withoutPlan(policy, anyone.withKey("api", "ann", null));
        ResolvedCaller givenApart = Rules.CALLERS.withoutPlan(
                policy, anyone.withKey("api", "ann", null).withAddress("192.0.2.1"));

        assertThat(missing.address()).isNull();
        assertThat(missing.bucket()).isNotEqualTo(named.bucket());
        assertThat(givenApart.bucket()).isEqualTo(named.bucket());
    }
}
