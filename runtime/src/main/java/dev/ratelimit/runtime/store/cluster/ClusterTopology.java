package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.cluster.cache.ClusterCaches;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.Membership;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a node of an embedded cluster can reach, by its {@link Membership} and its caches. Any thread may ask, and no lock is taken. */
final class ClusterTopology implements Topology {

    private static final Duration WARN_OF_MISSING_PEERS = Duration.ofSeconds(30);

    private final ClusterSettings settings;
    private final Membership membership;
    private final ClusterCaches caches;
    private final Peers peers;
    private final Clock clock;
    private final BooleanSupplier merged = this::haveMerged;
    private final long startedNanos;
    private volatile boolean wasCutOff;
    private volatile boolean closed;

    ClusterTopology(ClusterSettings settings, Membership membership, ClusterCaches caches, Peers peers, Clock clock) {
        this.settings = settings;
        this.membership = membership;
        this.caches = caches;
        this.peers = peers;
        this.clock = clock;
        this.startedNanos = clock.nanos();
    }

    @Override
    public Nodes nodes() {
        return membership.count(merged);
    }

    private boolean haveMerged() {
        return Stream.of(caches.global(), caches.perKey())
                .allMatch(cache -> cache.members() == membership.nodes() && !cache.isMerging());
    }

    /** A node that was cut off waits until its caches have merged too. What it wrote to its own copies before could be lost. */
    @Override
    public boolean isUsable() {
        if (closed || !membership.areEnough(membership.nodes())) {
            wasCutOff = true;
        } else if (wasCutOff) {
            int together = Math.min(caches.global().members(), caches.perKey().members());
            wasCutOff = !membership.areEnough(together)
                    || 2 * together <= membership.nodes()
                    || caches.global().isMerging()
                    || caches.perKey().isMerging();
        }
        return !wasCutOff;
    }

    @Override
    public @Nullable String whyUnusable() {
        if (membership.hasFormed()) {
            return membership.areEnough(membership.nodes()) ? null : "this node sees fewer than half of the cluster";
        }
        if (clock.nanos() - startedNanos < WARN_OF_MISSING_PEERS.toNanos()) {
            return null;
        }
        String expected = settings.expectedNodes() > 0
                ? "quarkus.rate-limit.cluster.expected-nodes=%d nodes".formatted(settings.expectedNodes())
                : "the %d nodes whose addresses do not refuse connections (the default of quarkus.rate-limit.cluster.expected-nodes)"
                        .formatted(membership.expected());
        return "after %d s this node has found only %d of %s, itself included. It looks for them at %s"
                .formatted(
                        WARN_OF_MISSING_PEERS.toSeconds(),
                        membership.nodes(),
                        expected,
                        settings.members().stream()
                                .map(seed -> seed.getHostString() + ":" + seed.getPort())
                                .collect(Collectors.joining(", ")));
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return caches.of(key).ownersOf(key);
    }

    @Override
    public boolean isSilent(BucketKey key) {
        // All are asked, so that the silence of each is counted from now.
        return caches.of(key).membersOwning(key).stream()
                        .filter(peers::isSilent)
                        .count()
                > 0;
    }

    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return cause instanceof FormatException;
    }

    void close() {
        closed = true;
    }
}
