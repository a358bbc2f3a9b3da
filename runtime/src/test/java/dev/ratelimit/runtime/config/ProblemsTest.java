package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.policy.PolicyNames;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProblemsTest {

    /** Each row's properties stand beside a sound policy called api. The message shows the first of them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~policies.api.global=1,000/s                    | Write 1000
            ~policies.api.global=                           | or unlimited
            ~policies.api.global=,                          | or unlimited
            ~policies.api.global[1]= & ~policies.api.global[0]=1/s | the value is empty
            ~policies.api.global=${NOPE}                    | give a default
            ~policies.api.global=1/s & ~policies.api.global[0]=2/s | either one line or a list
            ~policies."api".per-key=2/s                     | Remove one
            ~policies.api.globl=1/s                         | Did you mean quarkus.rate-limit.policies.api.global?
            ~policies.api.perKey=1/s                        | Did you mean quarkus.rate-limit.policies.api.per-key?
            ~policies.api.per.key=1/s                       | Did you mean quarkus.rate-limit.policies.api.per-key?
            ~policies.a.b.global=1/s                        | Did you mean quarkus.rate-limit.policies.a-b.global?
            ~policy.api.global=1/s                          | Did you mean quarkus.rate-limit.policies.api.global?
            ~api.global=1/s                                 | Did you mean quarkus.rate-limit.policies.api.global?
            ~policies.api.plan.pro=1/s                      | Did you mean quarkus.rate-limit.policies.api.plans.pro?
            ~cluster.member=a                               | Did you mean quarkus.rate-limit.cluster.members?
            quarkus.ratelimit.enabled=true                  | Did you mean quarkus.rate-limit.enabled?
            ~policies.api.burst=5                           | part of its limit
            ~policies.api=5/s                               | per-key
            ~nonsense=5                                     | trusted-proxies
            ~policies.myApi.per-key=1/s                     | Rename it to my-api
            ~policies."a.b".per-key=1/s                     | Rename it to a-b
            ~policies.b.mode=shadow                         | Set quarkus.rate-limit.policies.b.per-key or
            ~policies.api.key=usr                           | not a key source
            ~policies.api.key=10/s                          | Did you mean per-key?
            ~policies.api.key=                              | user-or-ip
            ~policies.api.key=ip,header                     | header:<name>
            ~policies.api.key=header:X Y                    | not a header's name
            ~policies.api.key=argument:id                   | keyFrom
            ~policies.api.key=argument & ~policies.api.paths=/a | before there are arguments
            ~policies.api.normalize-key=ture                | true or false
            ~policies.api.plans.pro= & ~policies.api.plan-from=claim:a | the value is empty
            ~policies.api.plan-from=header:a                | cannot pick a plan
            ~policies.api.plan-from=role:Pro                | Set quarkus.rate-limit.policies.api.plans.pro
            ~policies.b.plan-from=bean:a & ~policies.b.global=1/s | Set quarkus.rate-limit.policies.b.per-key
            ~policies.b.plans.a=1/s & ~policies.b.global=1/s & ~policies.b.plan-from=claim:a | replace the per-key limit
            ~policies.api.overrides.a.keys=x                | Set quarkus.rate-limit.policies.api.overrides.a.limit
            ~policies.api.overrides.a.limit=1/s             | Set quarkus.rate-limit.policies.api.overrides.a.keys
            ~policies.api.exempt=admin                      | role:admin
            ~policies.api.exempt=10.0.0.0/40                | 0 to 32
            ~policies.api.paths=                            | such as /api/*
            ~policies.api.paths=/api/**                     | only wildcard
            ~policies.api.paths=/users/{id}                 | only wildcard
            ~policies.api.paths=POST /login                 | no method
            ~policies.api.paths=/api/.+                     | not a regular expression
            ~policies.api.paths=/api/.*                     | a path like /api/*
            ~policies.api.paths=^/login$                    | not a regular expression
            ~policies.api.paths=/users/[0-9]+               | not a regular expression
            ~policies.api.paths=/users/:name                | a path like /users/*/orders
            ~policies.api.paths=/users/<name>               | no named parameters
            ~policies.api.paths=get:/api/*                  | in the policy's methods
            ~policies.api.paths=/find?q=*                   | only the path, like /find
            ~policies.b.lockout=1m & ~policies.b.per-key=10/d & ~policies.b.count=failures | Write 144m or more
            ~policies.b.lockout=1m & ~policies.b.per-key=1/h, 10/d | Write 1h or more
            ~policies.api.methods=GET                       | Set quarkus.rate-limit.policies.api.paths
            ~policies.api.methods=PSOT & ~policies.api.paths=/a | not an HTTP method
            ~policies.api.count=5                           | all, failures
            ~policies.api.failure-statuses=400              | count=failures
            ~policies.api.failure-statuses=4xx & ~policies.api.count=failures | 100 to 599
            ~policies.api.reserve=20%                       | Set quarkus.rate-limit.policies.api.global
            ~policies.api.reserve=20% & ~policies.api.global=unlimited | share of the global burst
            ~policies.api.reserve=0.2                       | such as 20%
            ~policies.api.known-after=60                    | 60s
            ~policies.api.mode=dry-run                      | enforce, shadow, disabled
            ~policies.api.status=200                        | 400 to 599
            ~policies.api.headers=draft-7                   | draft-10, x-ratelimit
            ~policies.api.headers=none,draft-10             | it alone
            ~policies.api.on-store-failure=open             | local, allow, reject
            ~enabled=flase                                  | true or false
            ~trusted-proxies=10.0.0.1,proxy                 | at 'proxy'
            ~forwarded-header=Forwarded,X-Real-IP           | one name
            ~ipv6-prefix=0                                  | 1 to 128
            ~store.timeout=500                              | 500ms
            ~store.timeout=0                                | at least 1ms
            ~store.max-keys=1,000                           | whole number
            ~store.durable=never                            | true or false
            ~store.durable=false & ~store.directory=data    | it has no effect
            ~cluster.expected-nodes=0                       | 1 to 1000
            ~cluster.members=a & ~cluster.dns=b             | Remove one
            ~cluster.dns=b & ~remote.client=default         | the nodes form no cluster
            ~cluster.owners=3 & ~remote.client=limits       | the nodes form no cluster
            ~remote.clients=default                         | Did you mean quarkus.rate-limit.remote.client?
            ~remote.expected-nodes=0                        | from 1
            ~cluster.members=${NOPE}                        | give a default
            ~cluster.members=a:70000                        | node1:7800
            ~cluster.members=a b                            | commas between
            ~cluster.members=tcp://a:7800                   | node1:7800
            ~cluster.dns=nodes:7800                         | no port
            ~cluster.bind-address=0.0.0.0                   | the one IP address
            ~cluster.bind-address=node1                     | the one IP address
            ~policies.api.notify-at=80%                     | needs a calendar quota
            ~policies.api.refund-on=5xx                     | needs a calendar quota
            ~policies.api.renews-from=claim:since           | needs a calendar quota
            ~policies.api.global=10/s overage 5             | Only a calendar quota has an overage
            ~policies.api.global=2 concurrent queue 0       | from 1 to 10000 places
            ~cluster.local-shares=ture                      | auto, true or false
            ~policies.api.local-shares=some                 | true or false
            ~cluster.port=0                                 | 1 to 65535
            ~cluster.owners=0                               | 1 to 16
            """)
    void namesThePropertyTheValueAndTheCure(String properties, String cure) {
        List<String> lines = List.of(properties.split(" & ", -1));
        assertThat(new Sources()
                        .properties("~policies.api.per-key=1/s\n" + String.join("\n", lines))
                        .failure())
                .hasMessageContaining("has a problem")
                .hasMessageContaining(lines.get(0).replace("~", "quarkus.rate-limit."))
                .hasMessageContaining(cure);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~POLICIES_MY_API_GLOBL=1/s                 | Did you mean QUARKUS_RATE_LIMIT_POLICIES_MY_API_GLOBAL?
            ~POLICIES_API_PERKEY=1/s                   | Did you mean QUARKUS_RATE_LIMIT_POLICIES_API_PER_KEY?
            ~POLICIES_API_PERR_KEY=1/s                 | Did you mean per-key?
            _PROD_~CLUSTER_MEMBER=a                    | Did you mean QUARKUS_RATE_LIMIT_CLUSTER_MEMBERS?
            QUARKUS_RATELIMIT_POLICIES_API_GLOBAL=1/s  | Did you mean QUARKUS_RATE_LIMIT_POLICIES_API_GLOBAL?
            ~PORT=7800                                 | cluster.port
            ~POLICIES_MY_API_PER_KEY=5/month           | 30d
            ~POLICIES_API_PER_KEY=                     | the value is empty
            """)
    void namesTheVariable(String variable, String cure) {
        assertThat(new Sources()
                        .properties("~policies.api.per-key=1/s")
                        .env(variable)
                        .failure())
                .hasMessageContaining(variable.replace("~", "QUARKUS_RATE_LIMIT_"))
                .hasMessageContaining(cure);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "paths=/v2/files:batch, /odata/$metadata, /Products(1), /c++/*, /.well-known/*",
                "lockout=144m",
                "lockout=1m\n~policies.api.plan-from=claim:plan\n~policies.api.plans.pro=5/m",
                "lockout=1m\n~policies.api.plan-from=bean:plans"
            })
    void whatOnlyLooksLikeAMistakeIsValid(String property) {
        assertThat(new Sources()
                        .properties("~policies.api.per-key=10/d\n~policies.api." + property)
                        .read()
                        .policies())
                .containsKey("api");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "\"\""})
    void anEmptyYamlLimitIsAProblem(String value) {
        assertThat(new Sources()
                        .yaml("quarkus: {rate-limit: {policies: {api: {global: 1/s, per-key: " + value + " }}}}")
                        .failure())
                .hasMessageContaining("policies.api.per-key=: the value is empty");
    }

    @Test
    void aCallerHasOneOverride() {
        assertThat(new Sources().properties("""
                ~policies.api.per-key=1/s
                ~policies.api.overrides.a.keys=x,y
                ~policies.api.overrides.a.limit=2/s
                ~policies.api.overrides.b.keys=y
                ~policies.api.overrides.b.limit=3/s
                """).failure())
                .hasMessageContaining("'y' is also in quarkus.rate-limit.policies.api.overrides.a.keys");
    }

    @Test
    void allProblemsComeTogetherOnALineEach() {
        ConfigurationException failure = new Sources()
                .properties("~policies.api.per-key=a\\nb\n~enabeld=true\n~cluster.port=" + "9".repeat(100_000))
                .failure();
        assertThat(failure.getMessage()).contains("3 problems").hasLineCount(4).hasSizeLessThan(1000);
        assertThat(failure.getConfigKeys())
                .containsExactlyInAnyOrder(
                        PolicyNames.property("api", "per-key"),
                        "quarkus.rate-limit.enabeld",
                        "quarkus.rate-limit.cluster.port");
    }
}
