package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitChange;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.LiveCallers;
import dev.ratelimit.runtime.policy.OwnLimits;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/**
 * This node's copy of the changes. It keeps the registry's policies equal to the configured ones plus the changes in force,
 * and logs each change as it takes effect here. Its monitor guards everything, and nothing that holds it waits for the network.
 */
final class LiveChanges {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.admin");

    private static final int MOST_RECENT = 50;

    private final Map<String, Deque<RateLimitChange>> recentByPolicy = new HashMap<>();
    private final long startedSystemNanos = System.nanoTime();
    private final Map<String, Policy> configured;
    private final PolicyRegistry policies;
    private final Function<Policy, List<KeySource>> keySources;
    private final Clock clock;
    private ChangeSet changes = ChangeSet.EMPTY;
    private List<StoredChange> applied = List.of();
    private boolean countsCallers;

    LiveChanges(PolicyRegistry policies, Function<Policy, List<KeySource>> keySources, Clock clock) {
        this.configured = policies.all().stream().collect(Collectors.toMap(Policy::name, policy -> policy));
        this.policies = policies;
        this.keySources = keySources;
        this.clock = clock;
    }

    synchronized ChangeSet all() {
        return changes;
    }

    /** The changes that this node follows. */
    synchronized List<StoredChange> applied() {
        return applied;
    }

    /** The latest changes to a policy that this node has followed, and their ends, oldest first. */
    synchronized List<RateLimitChange> recent(String policy) {
        return List.copyOf(recentByPolicy.getOrDefault(policy, new ArrayDeque<>()));
    }

    /** Also ends the changes whose time is over. */
    synchronized void merge(List<StoredChange> more) {
        long now = clock.nanos();
        changes = changes.with(more, now);
        List<StoredChange> next = changes.inForce(now).stream()
                .filter(change -> configured.containsKey(change.target().policy()) && !isOutdated(change))
                .toList();
        if (!next.equals(applied)) {
            log(next, now);
            applied = next;
            replacePolicies();
        }
    }

    synchronized void countCallers() {
        countsCallers = true;
        replacePolicies();
    }

    /** The changes in force that this node's configuration has overtaken. */
    synchronized List<StoredChange> outdated() {
        return changes.inForce(clock.nanos()).stream().filter(this::isOutdated).toList();
    }

    /** What a change to the target replaces. For a caller that is the policy's key, without which an id means nothing. */
    String configured(StoredChange.Target target) {
        Policy policy = configured.get(target.policy());
        if (policy == null) {
            return StoredChange.NO_VALUE;
        }
        return target.isCaller()
                ? keySources.apply(policy).stream().map(KeySource::written).collect(Collectors.joining(", "))
                : new LiveProperty(target.property()).valueIn(policy);
    }

    /** The value that a change to the target lies on. A caller's plan is unknown here, so {@code per-key} stands in for it. */
    String usual(StoredChange.Target target) {
        return target.isCaller()
                ? new LiveProperty(LiveProperty.PER_KEY).valueIn(policies.get(target.policy()))
                : configured(target);
    }

    /** Of a deployment and a change, the later one wins. So a change made during a rollout holds on the new nodes too. */
    private boolean isOutdated(StoredChange change) {
        long startedNanos = clock.nanos() - (System.nanoTime() - startedSystemNanos);
        boolean isKnown =
                change.target().isCaller() || new LiveProperty(change.target().property()).isKnown();
        return isKnown
                && change.atNanos() < startedNanos
                && !change.configured().equals(configured(change.target()));
    }

    private void replacePolicies() {
        Map<StoredChange.Target, List<StoredChange>> byTarget =
                applied.stream().collect(Collectors.groupingBy(StoredChange::target));
        for (Policy original : configured.values()) {
            Policy policy = original;
            Map<BucketKey, OwnLimits> ownLimits = new HashMap<>();

            for (Map.Entry<StoredChange.Target, List<StoredChange>> changed : byTarget.entrySet()) {
                StoredChange.Target target = changed.getKey();
                if (!target.policy().equals(policy.name())) {
                    continue;
                }
                Layers layers = new Layers(changed.getValue());
                try {
                    if (!target.isCaller()) {
                        policy = new LiveProperty(target.property()).set(policy, layers.valueOn(configured(target)));
                    } else if (target.property().equals(StoredChange.Target.CALLER_LIMIT)) {
                        ownLimits.put(CallerName.bucketOf(target.callerId()), layers.limits());
                    }
                } catch (IllegalArgumentException ofALaterRelease) {
                    LOG.warnf(
                            "This node cannot follow a change to rate limit policy '%s': %s",
                            policy.name(), ofALaterRelease.getMessage());
                }
            }
            policies.replace(policy.with(LiveCallers.of(countsCallers, ownLimits)));
        }
    }

    private void log(List<StoredChange> next, long nowNanos) {
        Set<StoredChange> before = Set.copyOf(applied);
        Set<StoredChange> after = Set.copyOf(next);
        Set<StoredChange.Target> changedAnew = new HashSet<>();
        next.stream().filter(change -> !before.contains(change)).forEach(change -> {
            ChangeView view = ChangeView.of(change, nowNanos);
            LOG.info(view);
            remember(view);
            changedAnew.add(change.target());
        });
        for (StoredChange ended : applied) {
            if (!after.contains(ended) && !changedAnew.contains(ended.target())) {
                String inForce = changes.layers(ended.target(), nowNanos)
                        .top()
                        .filter(after::contains)
                        .map(StoredChange::value)
                        .orElse(ended.otherwise());
                String why = changes.latest(ended.target())
                        .filter(latest -> nowNanos < ended.untilNanos() && latest.atNanos() > ended.atNanos())
                        .map(undo -> "was undone by " + ChangeView.quoted(undo.by()))
                        .orElse("has ended");
                ChangeView view = ChangeView.of(ended, nowNanos);
                LOG.infof("%s is '%s', because the change to '%s' %s", view.subject(), inForce, ended.value(), why);
                remember(view.endingNowIn(inForce));
            }
        }
    }

    private void remember(RateLimitChange change) {
        Deque<RateLimitChange> recent = recentByPolicy.computeIfAbsent(change.policy(), policy -> new ArrayDeque<>());
        recent.add(change);
        if (recent.size() > MOST_RECENT) {
            recent.remove();
        }
    }
}
