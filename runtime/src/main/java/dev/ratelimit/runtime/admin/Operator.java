package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.config.Durations;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.config.Values;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one operator can see and do, from code or through the routes. It checks all input before it changes anything. */
public final class Operator implements RateLimitAdmin {

    public static final String REPLACE = "replace";

    private final Administration admin;
    private final Supplier<String> who;

    /** The nodes, and what they have counted. The busiest callers are listed by policy. */
    public record Overview(
            List<ClusterHistory.NodeStatus> nodes, List<PolicyStatus> policies, Map<String, List<BusyCaller>> top) {}

    private record PolicyStatusView(
            String name, Optional<String> perKey, Optional<String> global, String mode, long admitted, long refused)
            implements PolicyStatus {}

    Operator(Administration admin, Supplier<String> who) {
        this.admin = admin;
        this.who = who;
    }

    public Overview overview() {
        ClusterReport report = report();
        List<PolicyStatus> policies = admin.parts.policies().all().stream()
                .map(policy -> status(policy, report.calls(policy.name())))
                .toList();
        return new Overview(
                report.nodes(),
                policies,
                policies.stream().map(PolicyStatus::name).collect(Collectors.toMap(name -> name, report::top)));
    }

    @Override
    public List<PolicyStatus> policies() {
        return overview().policies();
    }

    public PolicyStatus status(String name) {
        PolicyCalls calls = report().calls(name);
        return status(policy(name), calls);
    }

    @Override
    public List<RateLimitChange> changes() {
        long now = admin.parts.clock().nanos();
        return admin.changes.applied().stream()
                .<RateLimitChange>map(change -> ChangeView.of(change, now))
                .toList();
    }

    /** The last so many slots, as of the latest report. */
    public List<ClusterHistory.Point> history(String name, int slots) {
        return admin.history.of(policy(name).name(), slots);
    }

    public List<RateLimitChange> recentChanges(String name) {
        return admin.changes.recent(name);
    }

    public List<ClusterHistory.Point> lastHour(String name) {
        report();
        return history(name, NodeHistory.SLOTS);
    }

    @Override
    public List<String> change(String name, Map<String, String> values, @Nullable Duration duration) {
        Policy policy = policy(name);
        boolean replace = RejectedInput.checking(REPLACE, () -> Values.bool(values.getOrDefault(REPLACE, "false")));
        List<ChangeEditor.Edit> edits = new ArrayList<>();
        values.forEach((field, value) -> {
            if (!field.equals(REPLACE)) {
                LiveProperty property = LiveProperty.named(field, policy);
                if (property.isPlan() && report().hasEarlierRelease()) {
                    throw new RateLimitAdminException(
                            409, field, "Some nodes run an earlier release, which cannot change a plan.");
                }
                String text = property.valueIn(RejectedInput.checking(field, () -> property.set(policy, value)));
                edits.add(new ChangeEditor.Edit(
                        new StoredChange.Target(name, property.written(), ""),
                        "",
                        text,
                        !replace && !property.isMode()));
            }
        });
        if (edits.isEmpty()) {
            throw RejectedInput.invalid(
                    null, "There is nothing to change. Give per-key, global, mode or plans.<plan>.");
        }
        List<String> warnings = new ArrayList<>(make(edits, duration));
        Policy changed = policy(name);
        Set<String> properties =
                edits.stream().map(edit -> edit.target().property()).collect(Collectors.toSet());
        if (!properties.equals(Set.of(LiveProperty.MODE))) {
            NoEffect.ofMode(changed).ifPresent(warnings::add);
        }
        if (properties.contains(LiveProperty.PER_KEY)) {
            NoEffect.ofPlans(changed).ifPresent(warnings::add);
        }
        return warnings;
    }

    @Override
    public List<String> undo(String name, String... properties) {
        Policy policy = policy(name);
        List<String> named = Stream.of(properties)
                .map(property -> LiveProperty.named(property, policy).written())
                .toList();
        return undo(change -> change.target().policy().equals(name)
                && !change.target().isCaller()
                && (named.isEmpty() || named.contains(change.target().property())));
    }

    @Override
    public List<String> undoChange(String id) {
        List<String> warnings = checkChangesArePossible();
        if (admin.editor
                .undo(change -> change.id().equalsIgnoreCase(id.strip()), name())
                .isEmpty()) {
            throw new RateLimitAdminException(
                    404, null, "No change in force has this id. It may have ended, or been undone.");
        }
        return warnings;
    }

    @Override
    public List<LockedOutCaller> lockouts(String name, String... key) {
        checkThread();
        return List.copyOf(admin.lockouts.of(policy(name), List.of(key)));
    }

    @Override
    public List<LockedOutCaller> endLockouts(String name, String... key) {
        List<LockedOutCaller> found = lockouts(name, key);
        found.forEach(caller -> new ManagedCaller(
                        admin, this, name, caller.id(), caller.caller(), ManagedCaller.Known.NOTHING)
                .unlock());
        return found;
    }

    @Override
    public List<BusyCaller> top(String name) {
        policy(name);
        return report().top(name);
    }

    @Override
    public ManagedCaller byKey(String name, String... values) {
        return lookup(name).byKey(values);
    }

    @Override
    public ManagedCaller byAddress(String name, String address) {
        return lookup(name).byAddress(address);
    }

    @Override
    public ManagedCaller byId(String name, String id) {
        return lookup(name).byId(id);
    }

    List<String> make(List<ChangeEditor.Edit> edits, @Nullable Duration duration) {
        if (duration != null && (duration.toMillis() <= 0 || duration.compareTo(Durations.MAX) > 0)) {
            throw RejectedInput.invalid("for", "Give a time from 1ms to " + Durations.MAX.toDays() + "d, or none.");
        }
        List<String> warnings = new ArrayList<>(checkChangesArePossible());
        for (StoredChange made : admin.editor.make(edits, duration, name())) {
            long now = admin.parts.clock().nanos();
            NoEffect.ofCover(made, admin.changes.all().layers(made.target(), now), now)
                    .ifPresent(warnings::add);
        }
        return warnings;
    }

    List<String> undo(Predicate<StoredChange> unwanted) {
        List<String> warnings = checkChangesArePossible();
        admin.editor.undo(unwanted, name());
        return warnings;
    }

    /** Returns the warnings about nodes that will not follow. */
    private List<String> checkChangesArePossible() {
        if (!admin.parts.enabled()) {
            throw new RateLimitAdminException(
                    409, null, "Rate limits are switched off by quarkus.rate-limit.enabled=false.");
        }
        ClusterReport report = report();
        if (report.mostAreSilent()) {
            throw new StoreUnavailableException();
        }
        return report.warnings();
    }

    String name() {
        return CallerName.shortened(who.get());
    }

    static void checkThread() {
        if (Context.isOnEventLoopThread()) {
            throw new IllegalStateException(
                    "RateLimitAdmin would block an event loop. Call it from a worker (@Blocking)");
        }
    }

    ClusterReport report() {
        checkThread();
        return admin.report();
    }

    private CallerLookup lookup(String name) {
        return new CallerLookup(admin, this, policy(name));
    }

    public Policy policy(String name) {
        PolicyRegistry policies = admin.parts.policies();
        if (!policies.contains(name)) {
            throw new RateLimitAdminException(
                    404,
                    null,
                    "There is no policy '" + CallerName.shortened(name) + "'. There are "
                            + policies.all().stream().map(Policy::name).toList() + ".");
        }
        return policies.get(name);
    }

    private static PolicyStatus status(Policy policy, PolicyCalls calls) {
        return new PolicyStatusView(
                policy.name(),
                Optional.ofNullable(policy.perKey()).map(LimitText::of),
                Optional.ofNullable(policy.global()).map(LimitText::of),
                new LiveProperty(LiveProperty.MODE).valueIn(policy),
                calls.admitted(),
                calls.refused());
    }
}
