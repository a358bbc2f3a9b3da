package dev.ratelimit.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Rate limits. Values are mapped as text, so that all mistakes are reported together, each with its cure. */
@ConfigMapping(prefix = "quarkus.rate-limit")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface RateLimitConfig {

    /** With `false`, everything is admitted and no cache starts. */
    @WithDefault("true")
    String enabled();

    /** The policies, by name. */
    @ConfigDocMapKey("name")
    Map<String, PolicyConfig> policies();

    /** The addresses and ranges of the proxies whose forwarded header is believed. */
    Optional<List<String>> trustedProxies();

    /** The one header that is read from a trusted proxy: `X-Forwarded-For`, `Forwarded`, or one with a single address. */
    @WithDefault("X-Forwarded-For")
    String forwardedHeader();

    /** IPv6 callers are grouped by a prefix of this length. */
    @WithDefault("64")
    String ipv6Prefix();

    /** The store of the buckets. */
    StoreConfig store();

    /** The cluster. With neither `members` nor `dns`, buckets are local and no port opens. */
    ClusterConfig cluster();

    /** One policy. */
    interface PolicyConfig {

        /** The limits for each caller, such as `10/s burst 50`. */
        Optional<List<String>> perKey();

        /** The limits for all callers together. */
        Optional<List<String>> global();

        /**
         * What tells callers apart: any of `user-or-ip`, `user`, `ip`, `basic-user`, `header:name`, `claim:name`,
         * `argument` and `bean:identifier`. The default is `user-or-ip`; `argument` with `keyFrom`; `ip` with `paths`.
         */
        Optional<List<String>> key();

        /** Whether keys are trimmed, normalized (NFKC) and folded in case, as for a name typed into a login. */
        @WithDefault("false")
        String normalizeKey();

        /** What picks the plan; the first that matches wins: `claim:name`, `role:name` or `bean:identifier`. */
        Optional<List<String>> planFrom();

        /** The limits that replace `per-key` for a plan. */
        @ConfigDocMapKey("plan")
        Map<String, List<String>> plans();

        /** Limits for named callers. */
        @ConfigDocMapKey("label")
        Map<String, OverrideConfig> overrides();

        /** The address ranges and `role:name` entries that skip the policy. */
        Optional<List<String>> exempt();

        /** The paths that the policy applies to with no annotation, written as in HTTP permissions. */
        Optional<List<String>> paths();

        /** The HTTP methods that `paths` is narrowed to. */
        Optional<List<String>> methods();

        /** What is charged: `all` calls, or only `failures`. */
        @WithDefault("all")
        String count();

        /** The statuses that `count=failures` takes for a failure, besides those from 500 up. */
        @WithDefault("401,403")
        List<String> failureStatuses();

        /** The part of the global burst that is kept for known callers. */
        @WithDefault("0%")
        String reserve();

        /** How long after it was first seen a caller is known. */
        @WithDefault("1m")
        String knownAfter();

        /** `enforce`; `shadow`, which counts but never refuses, delays or adds headers; or `disabled`. */
        @WithDefault("enforce")
        String mode();

        /** The status of a refusal. */
        @WithDefault("429")
        String status();

        /** The quota fields on responses: any of `draft-10` and `x-ratelimit`, or `none`. */
        @WithDefault("draft-10")
        List<String> headers();

        /** When the store fails: `local` (each node enforces its share), `allow`, or `reject` (503). */
        @WithDefault("local")
        String onStoreFailure();
    }

    /** Limits for named callers. */
    interface OverrideConfig {

        /** The callers: values of the key's first source, or addresses. */
        Optional<List<String>> keys();

        /** The limits that replace `per-key` and any plan for them. */
        Optional<List<String>> limit();
    }

    /** The store of the buckets. */
    interface StoreConfig {

        /** The longest wait for the store, or for a key or plan bean. */
        @WithDefault("500ms")
        String timeout();

        /** The most per-key buckets that a node holds. */
        @WithDefault("1000000")
        String maxKeys();
    }

    /** The cluster. */
    interface ClusterConfig {

        /** The `host:port` of some nodes. */
        Optional<List<String>> members();

        /** A name that resolves to the nodes, such as a Kubernetes headless service. */
        Optional<String> dns();

        /** The address that this node listens on. The default is its site-local address. */
        Optional<String> bindAddress();

        /** The port that this node listens on. */
        @WithDefault("7800")
        String port();

        /** Only nodes with the same name, of the same application, join. The default is the application's name. */
        Optional<String> name();

        /** The copies of each bucket. */
        @WithDefault("2")
        String owners();

        /** The configuration in the TLS registry for mutual TLS between nodes. */
        Optional<String> tlsConfigurationName();

        /** Whether a node may listen off loopback without TLS. */
        @WithDefault("false")
        String insecure();
    }
}
