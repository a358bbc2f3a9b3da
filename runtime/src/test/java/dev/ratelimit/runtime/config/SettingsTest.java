package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.policy.Billing;
import dev.ratelimit.runtime.policy.Exempt;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.LiveCallers;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Overrides;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import dev.ratelimit.runtime.policy.QuotaStyle;
import dev.ratelimit.runtime.policy.ShareMode;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {

    private static final String PROPERTIES = """
            ~policies.my-api.per-key=10/s burst 50, 10000/d
            ~policies.my-api.global=1157/s
            ~policies.my-api.key=User , header:X-Tenant,claim:urn:Org
            ~policies.my-api.normalize-key=TRUE\\u0020
            ~policies.my-api.plan-from=role:Pro-Plus,bean:billing
            ~policies.my-api.plans.Pro-Plus=100/s,1000/m
            ~policies.my-api.overrides.big-co.keys=Acme, Globex
            ~policies.my-api.overrides.big-co.limit=unlimited
            ~policies.my-api.exempt=10.0.0.0/8, role:Admin
            ~policies.my-api.paths=/api/*,/users/*/orders
            ~policies.my-api.methods=get, Post
            ~policies.my-api.count=Failures
            ~policies.my-api.failure-statuses=400, 401
            ~policies.my-api.lockout=15 Minutes
            ~policies.my-api.time-zone=america/new york
            ~policies.my-api.reserve=20 %
            ~policies.my-api.known-after=5 minutes
            ~policies.my-api.mode=SHADOW
            ~policies.my-api.status=503
            ~policies.my-api.headers=X-RateLimit, draft-10
            ~policies.my-api.on-store-failure=reject
            """;

    private static final Policy MY_API = new Policy(
            "my-api",
            KeyDigest.global("my-api"),
            LimitSyntax.parse("10/s burst 50, 10000/d"),
            LimitSyntax.parse("1157/s"),
            List.of(
                    new KeySource(KeySource.Kind.USER, ""),
                    new KeySource(KeySource.Kind.HEADER, "x-tenant"),
                    new KeySource(KeySource.Kind.CLAIM, "urn:Org")),
            true,
            false,
            Plans.of(
                    List.of(
                            new PlanSource(PlanSource.Kind.ROLE, "Pro-Plus"),
                            new PlanSource(PlanSource.Kind.BEAN, "billing")),
                    Map.of("pro-plus", LimitSyntax.parse("100/s, 1000/m")),
                    Overrides.of(
                            Map.of("Acme", Limits.UNLIMITED, "Globex", Limits.UNLIMITED),
                            key -> new KeySource(KeySource.Kind.USER, "").clean(key, true),
                            64)),
            new Exempt(List.of(AddressRange.parse("10.0.0.0/8")), Set.of("Admin")),
            List.of("/api/*", "/users/*/orders"),
            Set.of("GET", "POST"),
            true,
            Set.of(400, 401),
            Duration.ofMinutes(15),
            ZoneId.of("America/New_York"),
            20,
            Duration.ofMinutes(5),
            false,
            Mode.SHADOW,
            503,
            Set.of(QuotaStyle.DRAFT_10, QuotaStyle.X_RATELIMIT),
            OnStoreFailure.REJECT,
            ShareMode.WHEN_BUSY,
            Billing.NONE,
            false,
            LiveCallers.NONE);

    private static String asVariables(String profile) {
        return Pattern.compile("(?m)^~[^=]*")
                .matcher(PROPERTIES)
                .replaceAll(
                        name -> profile + name.group().replaceAll("[.-]", "_").toUpperCase(Locale.ROOT));
    }

    static Stream<Sources> everyForm() {
        return Stream.of(
                new Sources().properties(PROPERTIES),
                new Sources().properties(PROPERTIES.replace("~", "%prod.~") + "%dev.~policies.other.per-key=junk"),
                new Sources().properties(PROPERTIES.replace("my-api", "\"my-api\"")),
                new Sources()
                        .properties(PROPERTIES.replace(
                                "per-key=10/s burst 50, ", "per-key[2]=10/s burst 50\n~policies.my-api.per-key[10]=")),
                new Sources().env(asVariables("")),
                new Sources().env(asVariables("_PROD_") + "_DEV_~POLICIES_OTHER_API_PER_KEY=junk"),
                new Sources().env(asVariables("").replace("MY_API", "_MY_API_")),
                new Sources()
                        .env(asVariables("")
                                .replace(
                                        "PER_KEY=10/s burst 50, ",
                                        "PER_KEY_0_=10/s burst 50\n~POLICIES_MY_API_PER_KEY_1_=")),
                new Sources().env(asVariables("").replace("=1157/s", "=\"1157/s\"")),
                new Sources().env(PROPERTIES.replace("~", "quarkus.rate-limit.")),
                new Sources().env(asVariables("")).properties(PROPERTIES.replace("1157", "1")),
                new Sources().yaml("""
                        quarkus:
                          rate-limit:
                            policies:
                              my-api:
                                per-key:
                                  - 10/s burst 50
                                  - 10000/d
                                global: 1157/s
                                key: [user, "header:X-Tenant", "claim:urn:Org"]
                                normalize-key: true
                                plan-from: role:Pro-Plus, bean:billing
                                plans:
                                  pro-plus: [100/s, 1000/m]
                                overrides:
                                  big-co: {keys: [Acme, Globex], limit: unlimited}
                                exempt: [10.0.0.0/8, "role:Admin"]
                                paths: [/api/*, /users/*/orders]
                                methods: [GET, POST]
                                count: failures
                                failure-statuses: [400, 401]
                                lockout: 15m
                                time-zone: America/New_York
                                reserve: 20%
                                known-after: 5m
                                mode: shadow
                                status: 503
                                headers: [draft-10, x-ratelimit]
                                on-store-failure: reject
                        """));
    }

    @ParameterizedTest
    @MethodSource("everyForm")
    void everyFormGivesTheSamePolicy(Sources sources) {
        assertThat(sources.read().policies()).isEqualTo(Map.of("my-api", MY_API));
    }

    @Test
    void defaults() {
        Settings settings =
                new Sources().properties("~policies.api.global=blocked").read();
        Policy api = new Policy(
                "api",
                KeyDigest.global("api"),
                null,
                Limits.BLOCKED,
                List.of(),
                false,
                false,
                Plans.of(List.of(), Map.of(), Overrides.of(Map.of(), key -> key, 64)),
                new Exempt(List.of(), Set.of()),
                List.of(),
                Set.of(),
                false,
                Set.of(401, 403),
                Duration.ZERO,
                ZoneId.of("UTC"),
                0,
                Duration.ofMinutes(1),
                false,
                Mode.ENFORCE,
                null,
                Set.of(QuotaStyle.DRAFT_10),
                OnStoreFailure.LOCAL,
                ShareMode.WHEN_BUSY,
                Billing.NONE,
                false,
                LiveCallers.NONE);
        assertThat(settings)
                .isEqualTo(new Settings(
                        true,
                        Map.of("api", api),
                        settings.proxies(),
                        64,
                        Duration.ofMillis(500),
                        new Timeouts(Duration.ofSeconds(3), Duration.ofMillis(3500)),
                        KeyRoom.defaultFor(Runtime.getRuntime().maxMemory()),
                        null,
                        null,
                        true,
                        null,
                        null,
                        null));
        assertThat(callerBehind("10.1.1.1", settings)).isEqualTo("10.1.1.1");
        assertThat(callerBehind("::1", settings)).isEqualTo("::1");
        Settings trusting = new Sources().properties("~trusted-hops=1").read();
        assertThat(callerBehind("10.1.1.1", trusting)).isEqualTo("192.0.2.1");
    }

    private static String callerBehind(String peer, Settings settings) {
        Map<String, List<String>> headers =
                Map.of("X-Forwarded-For", List.of("192.0.2.1"), "Forwarded", List.of("for=192.0.2.2"));
        return settings.proxies().caller(Address.parse(peer), headers::get).toString();
    }

    @Test
    void readsTheOtherProperties() {
        Settings settings = new Sources().env("""
                QUARKUS_APPLICATION_NAME=shop
                ~ENABLED=off
                ~TRUSTED_PROXIES=10.0.0.0/8 , ::1
                ~FORWARDED_HEADER=Forwarded
                ~IPV6_PREFIX=/56
                ~STORE_TIMEOUT=2s
                ~STORE_DURABLE=false
                ~STORE_MAX_KEYS=10_000
                ~CLUSTER_MEMBERS=a, b:1, 127.0.0.1[2], [::1]:3, ::1
                ~CLUSTER_BIND_ADDRESS=127.0.0.1
                ~CLUSTER_PORT=7900
                ~CLUSTER_OWNERS=3
                ~CLUSTER_EXPECTED_NODES=5
                ~CLUSTER_TLS_CONFIGURATION_NAME=nodes
                ~CLUSTER_INSECURE=true
                """).read();
        List<InetSocketAddress> members = List.of(
                InetSocketAddress.createUnresolved("a", 7900),
                InetSocketAddress.createUnresolved("b", 1),
                InetSocketAddress.createUnresolved("127.0.0.1", 2),
                InetSocketAddress.createUnresolved("::1", 3),
                InetSocketAddress.createUnresolved("::1", 7900));
        Settings.Cluster cluster = new Settings.Cluster(
                members, InetAddress.getLoopbackAddress(), 7900, "shop", "shop", 3, "nodes", true, 5);
        assertThat(settings)
                .isEqualTo(new Settings(
                        false,
                        Map.of(),
                        settings.proxies(),
                        56,
                        Duration.ofSeconds(2),
                        Timeouts.both(Duration.ofSeconds(2)),
                        10_000,
                        null,
                        null,
                        false,
                        cluster,
                        null,
                        null));
        assertThat(Stream.of("10.0.0.0", "10.255.255.255", "::1", "11.0.0.0", "::2")
                        .map(peer -> callerBehind(peer, settings)))
                .containsExactly("192.0.2.2", "192.0.2.2", "192.0.2.2", "11.0.0.0", "::2");
    }

    @ParameterizedTest
    @CsvSource({
        "DIRECTORY=file:///data, REMOTE_CLIENT=, not a URL",
        "DIRECTORY=data, REMOTE_CLIENT=default, the buckets are on a server"
    })
    void aMistakenFolderIsAnsweredWithItsCure(String folder, String client, String cure) {
        assertThat(new Sources().env("~STORE_" + folder + "\n~" + client).failure())
                .hasMessageContainingAll("STORE_" + folder, cure);
    }

    @Test
    void onlyOneRemoteStoreCanBeSet() {
        assertThat(new Sources()
                        .properties("~remote.redis=default\n~remote.datasource=default")
                        .failure())
                .hasMessageContainingAll("remote.redis", "remote.datasource", "only one server");
        assertThat(new Sources()
                        .properties("~remote.redis=\n~remote.datasource=billing")
                        .read()
                        .remote())
                .isEqualTo(new Settings.Remote(RemoteKind.POSTGRESQL, "billing", "application", 1, 1_000_000));
    }

    @ParameterizedTest
    @CsvSource({"'', 3000, 150", "500ms, 500, 150", "10s, 10000, 3000", "40ms, 40, 60"})
    void aClusterWaitsLongerForSlowNodesUnlessTheTimeoutIsSet(String timeout, long wait, long silence) {
        Settings settings = new Sources()
                .properties("~cluster.members=a\n~store.timeout=" + timeout)
                .read();

        assertThat(settings.timeouts().fast()).hasMillis(wait);
        assertThat(settings.longestSilence()).hasMillis(silence);
    }

    @Test
    void theRoomForKeysFollowsTheHeap() {
        assertThat(KeyRoom.defaultFor(96L << 20)).isEqualTo(83_886);
        assertThat(KeyRoom.defaultFor(4L << 30)).isEqualTo(1_000_000);
        assertThat(KeyRoom.warning(200_000, 96L << 20)).isNull();
        assertThat(KeyRoom.warning(1_000_000, 96L << 20))
                .contains("store.max-keys=1000000", "286 MB", "96 MB", "83886");
    }

    @Test
    void anEmptyValueSwitchesMembersOff() {
        String members = "~cluster.members=a\n";
        assertThat(new Sources()
                        .properties(members)
                        .env("~CLUSTER_MEMBERS=")
                        .read()
                        .cluster())
                .isNull();
        assertThat(new Sources()
                        .properties(members + "%prod.~cluster.members=\n~cluster.dns=nodes")
                        .read()
                        .cluster()
                        .members())
                .containsExactly(InetSocketAddress.createUnresolved("nodes", 7800));
    }

    @ParameterizedTest
    @ValueSource(strings = {"5/s", "[5/s]"})
    void aProfileReplacesAYamlList(String value) {
        Sources sources = new Sources().yaml("""
                quarkus: {rate-limit: {policies: {api: {per-key: [1/s, 2/m]}}}}
                "%prod": {quarkus: {rate-limit: {policies: {api: {per-key: VALUE}}}}}
                """.replace("VALUE", value));
        assertThat(sources.read().policies().get("api").perKey()).isEqualTo(LimitSyntax.parse("5/s"));
    }

    @Test
    void aListElementKeepsItsCommas() {
        Sources sources = new Sources().yaml("""
                quarkus: {rate-limit: {policies: {api: {per-key: 1/s, headers: none,
                  overrides: {a: {keys: ["CN=a,O=b"], limit: blocked}}}}}}
                """);
        Policy api = sources.read().policies().get("api");
        assertThat(api.plans().overrides().written()).containsOnlyKeys("CN=a,O=b");
        assertThat(api.headers()).isEmpty();
    }

    @Test
    void aVariableTakesTheSpellingOfAFile() {
        Map<String, Policy> policies = new Sources()
                .properties("""
                        ~policies.my_api.per-key=1/s
                        ~policies.my_api.plan-from=claim:plan
                        ~policies.my_api.plans.pro_plus=2/s
                        """)
                .env("~POLICIES_MY_API_GLOBAL=3/s\n~POLICIES_MY_API_PLANS_PRO_PLUS=4/s")
                .read()
                .policies();
        assertThat(policies).containsOnlyKeys("my_api");
        assertThat(policies.get("my_api").global()).isEqualTo(LimitSyntax.parse("3/s"));
        assertThat(policies.get("my_api").plans().byName()).isEqualTo(Map.of("pro_plus", LimitSyntax.parse("4/s")));
    }

    @ParameterizedTest
    @CsvSource({
        "API, api",
        "API_V2, api-v2",
        "API_KEY, api-key",
        "PRICE_PLANS, price-plans",
        "GLOBAL_MODE, global-mode",
        "TIER_1, tier-1",
        "TIER_1_B, tier-1-b"
    })
    void aVariableAloneNamesAPolicy(String written, String name) {
        Sources sources = new Sources().env("~POLICIES_" + written + "_PER_KEY=1/s");
        assertThat(sources.read().policies()).containsOnlyKeys(name);
        assertThat(sources.config().getConfigMapping(RateLimitConfig.class).policies())
                .containsOnlyKeys(name);
    }

    @Test
    void aNumberInAPlansNameIsNoIndex() {
        Sources sources = new Sources()
                .env("~POLICIES_A_PER_KEY=1/s\n~POLICIES_A_PLAN_FROM=claim:a\n~POLICIES_A_PLANS_TIER_1_B=2/s");
        assertThat(sources.read().policies().get("a").plans().byName()).containsOnlyKeys("tier-1-b");
    }

    @Test
    void kubernetesServiceLinksAreIgnored() {
        Settings settings = new Sources()
                .properties("~cluster.dns=nodes\n~cluster.port=7900")
                .env("""
                        ~SERVICE_HOST=10.0.0.1
                        ~SERVICE_PORT=80
                        ~SERVICE_PORT_HTTP=80
                        ~PORT=tcp://10.0.0.1:80
                        ~PORT_80_TCP=tcp://10.0.0.1:80
                        ~DEMO_PORT_80_TCP_ADDR=10.0.0.1
                        ~DEMO_PORT_80_TCP_PORT=80
                        ~DEMO_PORT_80_TCP_PROTO=tcp
                        ~CLUSTER_PORT=tcp://10.0.0.1:7800
                        QUARKUS_RATE_LIMITER_ENABLED=true
                        """)
                .read();
        assertThat(settings.cluster().port()).isEqualTo(7900);
    }

    @ParameterizedTest
    @CsvSource({
        "api, true",
        "my-api_2, true",
        "API, false",
        "'', false",
        "a b, false",
        "a.b, false",
        "a\", false",
        "-a, false",
        "é, false"
    })
    void policyNames(String name, boolean valid) {
        assertThat(PolicyNames.isValid(name)).isEqualTo(valid);
    }

    @ParameterizedTest
    @CsvSource({
        "'', '', WHEN_BUSY",
        "true, '', ALWAYS",
        "true, false, NEVER",
        "'', on, ALWAYS",
        "false, Auto, WHEN_BUSY"
    })
    void aPolicyUsesLocalSharesAsTheClusterDoesUnlessItSaysOtherwise(String cluster, String policy, ShareMode uses) {
        Sources sources = new Sources()
                .properties("~policies.api.per-key=10/s\n~cluster.local-shares=" + cluster
                        + "\n~policies.api.local-shares=" + policy);
        assertThat(sources.read().policies().get("api").localShares()).isEqualTo(uses);
    }
}
