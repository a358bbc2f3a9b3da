package dev.ratelimit.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithParentName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

// This mapping declares the names, the defaults and the reference text. Every value is optional text, so that binding
// never fails: Settings converts the values, and reports all problems together with their cures.
/** Rate limits. */
@ConfigMapping(prefix = Schema.PREFIX)
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface RateLimitConfig {

    /** Whether limits apply. With {@code false}, every call is admitted and no cache starts. */
    @WithDefault("true")
    Optional<String> enabled();

    /** The policies, by their lower-case names. */
    @ConfigDocMapKey("policy")
    Map<String, Policy> policies();

    /**
     * The addresses and CIDR ranges of your proxies. The caller is the first address from the right of the forwarded
     * header that is not one of them. An entry that is no address counts as the proxy that wrote it. {@code unix} stands for the peer of a Unix domain socket.
     * Without this and {@code trusted-hops}, the addresses in {@code quarkus.http.proxy.trusted-proxies} are trusted.
     */
    Optional<List<String>> trustedProxies();

    /**
     * How many proxies stand in front of the application, whatever their addresses. The caller is that entry from the right of the forwarded header, or
     * with fewer entries the connection's peer. Not together with {@code trusted-proxies}.
     */
    Optional<String> trustedHops();

    /**
     * The header in which proxies report the caller: {@code X-Forwarded-For}, {@code Forwarded}, or a header that holds
     * one address. Only this one is read, and only from a trusted peer.
     */
    @WithDefault("X-Forwarded-For")
    Optional<String> forwardedHeader();

    /** IPv6 addresses that share this many leading bits, from 1 to 128, are one caller. */
    @WithDefault("64")
    Optional<String> ipv6Prefix();

    /** Where buckets are kept. */
    Store store();

    /** How nodes share buckets. */
    Cluster cluster();

    /** Buckets in Redis, PostgreSQL or an Infinispan Server, in place of a cluster. */
    Remote remote();

    /** The routes and the page with which operators watch and change limits. */
    Admin admin();

    interface Admin {

        /** The role that may use the routes and the page under {@code /q/rate-limit}. Without it they do not exist. */
        Optional<String> role();
    }

    interface Policy {

        /**
         * The limits for each caller, such as {@code 10/s burst 50, 10000/d}; or {@code unlimited}, or {@code blocked}.
         * A policy needs this, {@code global} or both.
         */
        Optional<List<String>> perKey();

        /** The limits for all callers together. */
        Optional<List<String>> global();

        /**
         * The sources that are joined into a caller's key: {@code user-or-ip}, {@code user}, {@code ip},
         * {@code basic-user}, {@code header:<name>}, {@code query:<name>}, {@code cookie:<name>}, {@code path:<name>},
         * {@code claim:<name>}, {@code argument} or {@code bean:<identifier>}.
         */
        @ConfigDocDefault("user-or-ip; argument with keyFrom; ip with paths")
        Optional<List<String>> key();

        /** For a call that lacks a value of the key: {@code address} uses the address in its place, and {@code reject} answers 400. */
        @WithDefault("address")
        Optional<String> onMissingKey();

        /** Whether to trim the key, normalize it (NFKC) and fold its case, for user names typed into a login. */
        @WithDefault("false")
        Optional<String> normalizeKey();

        /**
         * What picks a caller's plan: {@code claim:<name>}, {@code role:<name>} (the plan of that name) or
         * {@code bean:<identifier>}. The first match wins.
         */
        Optional<List<String>> planFrom();

        /** Limits by plan. */
        @ConfigDocMapKey("plan")
        Map<String, Plan> plans();

        /** Limits for named callers, under labels of your choice. */
        @ConfigDocMapKey("label")
        Map<String, NamedCallers> overrides();

        /** The addresses, CIDR ranges and {@code role:<name>} entries that skip the policy. */
        Optional<List<String>> exempt();

        /**
         * The paths to which the policy applies with no annotation. Patterns are as in Quarkus's HTTP permissions, but
         * every matching policy applies.
         */
        Optional<List<String>> paths();

        /** The HTTP methods to which {@code paths} applies. */
        @ConfigDocDefault("every method")
        Optional<List<String>> methods();

        /** Which calls count: {@code all}, or {@code failures}, which charges first and gives back on success. */
        @WithDefault("all")
        Optional<String> count();

        /** The response statuses that are failures under {@code count=failures}. */
        @WithDefault("401,403")
        Optional<List<String>> failureStatuses();

        /**
         * How long a caller is refused once their own bucket is empty, such as {@code 15m}. With {@code count=failures}, the failure
         * that empties the bucket starts it; otherwise the first refusal does. It must last at least until a token has returned.
         */
        Optional<String> lockout();

        /** Where the days of calendar quotas begin, such as {@code Europe/Berlin}. */
        @WithDefault("UTC")
        Optional<String> timeZone();

        /**
         * Where a caller's periods start, as {@code claim:<name>}. The claim is an ISO date or instant, or seconds since 1970.
         */
        Optional<String> renewsFrom();

        /** The percentages of a calendar quota at which the event {@code QuotaThreshold} is fired, such as {@code 80%, 100%}. */
        Optional<List<String>> notifyAt();

        /** The statuses, such as {@code 5xx, 404}, whose calls get their quota tokens back. Rates stay charged. */
        Optional<List<String>> refundOn();

        /** On a REST client: whether the upstream's {@code Retry-After} and quota fields pause the bucket. */
        @WithDefault("false")
        Optional<String> followUpstream();

        /** The part of the global burst, from 0% to 99%, that is kept for known callers. */
        @WithDefault("0%")
        Optional<String> reserve();

        /** How long after it is first seen a caller is known, and may use the reserve. */
        @WithDefault("1m")
        Optional<String> knownAfter();

        /** When the global bucket runs low, refuse new and unusually heavy callers first. Not together with {@code reserve}. */
        @WithDefault("false")
        Optional<String> fair();

        /**
         * One of {@code enforce}, {@code shadow} and {@code disabled}. A shadow policy counts and reports, but never
         * refuses, delays or adds headers.
         */
        @WithDefault("enforce")
        Optional<String> mode();

        /** The HTTP status of a refusal, from 400 to 599. */
        @ConfigDocDefault("429; 503 for a REST client")
        Optional<String> status();

        /** The quota fields on responses: {@code draft-10}, one of {@code x-ratelimit} and {@code x-ratelimit-epoch}, or both; or {@code none}. */
        @WithDefault("draft-10")
        Optional<List<String>> headers();

        /**
         * What happens while the store fails: {@code local} (each node enforces its part of the limit), {@code allow}
         * or {@code reject} (503).
         */
        @WithDefault("local")
        Optional<String> onStoreFailure();

        /** As {@code cluster.local-shares}, for this policy alone. */
        @ConfigDocDefault("the cluster's setting")
        Optional<String> localShares();
    }

    interface Plan {

        /** The limits that replace {@code per-key} for this plan. An unknown plan gets {@code per-key}. */
        @WithParentName
        Optional<List<String>> limit();
    }

    interface NamedCallers {

        /** The callers' keys. */
        Optional<List<String>> keys();

        /** The limits that replace {@code per-key} for each of these callers. */
        Optional<List<String>> limit();
    }

    interface Store {

        /**
         * The longest wait for the store before {@code on-store-failure} applies. A cluster waits for a node that has
         * fallen silent for 30% of it, unless the limit is slow or small.
         */
        @ConfigDocDefault("500ms; 3s for a cluster whose nodes are slow but answer; 3.5s for a slow or small limit")
        Optional<String> timeout();

        /** The per-key buckets that a node holds before it evicts some. Quotas are never evicted, and can add half as many again. */
        @ConfigDocDefault("what fits in a quarter of the heap, at most 1000000; on a server, 1000000")
        Optional<String> maxKeys();

        /**
         * A folder, one for each node, in which buckets and live changes survive a restart of every node. It is created if it
         * is missing. Not together with a remote store.
         */
        @ConfigDocDefault("rate-limit-data/<n> in production, if there is no remote store and something can last")
        Optional<String> directory();

        /** {@code false} accepts that counts can be lost: there is no default folder, and no check of the disk or the server. */
        @WithDefault("true")
        Optional<String> durable();
    }

    interface Remote {

        /** The {@code quarkus-infinispan-client} client through which buckets are kept, or {@code default} for the unnamed one. */
        Optional<String> client();

        /** The {@code quarkus-redis-client} client through which buckets are kept in Redis or Valkey, or {@code default} for the unnamed one. */
        Optional<String> redis();

        /** The Agroal datasource through which buckets are kept in PostgreSQL, or {@code default} for the unnamed one. */
        Optional<String> datasource();

        /** Nodes with the same name share their buckets on the server. */
        @ConfigDocDefault("the application's name")
        Optional<String> name();

        /**
         * The fewest nodes between which a limit is divided while the server has failed. Nodes count each other through the
         * server, so this matters most to one that starts while the server is down.
         */
        @WithDefault("1")
        Optional<String> expectedNodes();
    }

    interface Cluster {

        /**
         * Some of the nodes, as {@code host:port}; the port defaults to {@code cluster.port}. With neither this nor
         * {@code cluster.dns}, the cache is local and opens no port.
         */
        Optional<List<String>> members();

        /** A name that resolves to the nodes, such as a Kubernetes headless service. */
        Optional<String> dns();

        /** The IP address on which this node listens for the others. */
        @ConfigDocDefault("the site-local address")
        Optional<String> bindAddress();

        /** The port on which this node listens for the others. */
        @WithDefault("7800")
        Optional<String> port();

        /** The cluster's name. Only nodes with the same name join. */
        @ConfigDocDefault("the application's name")
        Optional<String> name();

        /**
         * The usual number of nodes. Until a node has seen more than half of them, {@code on-store-failure} applies, with
         * limits divided by this number.
         */
        @ConfigDocDefault("the addresses in cluster.members or cluster.dns that do not refuse connections")
        Optional<String> expectedNodes();

        /** The copies of each bucket, from 1 to 16. */
        @WithDefault("2")
        Optional<String> owners();

        /** The configuration in Quarkus's TLS registry for mutual TLS between nodes. */
        Optional<String> tlsConfigurationName();

        /** Whether a node may listen off loopback without TLS. Whoever reaches its port can then change buckets. */
        @WithDefault("false")
        Optional<String> insecure();

        /**
         * Whether a node admits a caller who is well within a limit without asking another node: {@code true}, {@code false}, or
         * {@code auto} for while the policy is busy.
         */
        @WithDefault("auto")
        Optional<String> localShares();
    }
}
