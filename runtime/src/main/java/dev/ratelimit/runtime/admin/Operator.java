package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.config.Durations;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import dev.ratelimit.runtime.store.Board;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one operator can see and do, from code or through the routes. It checks all input before it changes anything. */
public final class Operator implements RateLimitAdmin {

    private final Administration admin;
    private final Supplier<String> who;

    /** The nodes, and what they have counted. The busiest callers are listed by policy. */
    public record Overview(List<Board.Post> nodes, List<PolicyStatus> policies, Map<String, List<BusyCaller>> top) {}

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
                report.members(),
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

    @Override
    public List<String> change(String name, Map<String, String> values, @Nullable Duration duration) {
        Policy policy = policy(name);
        if (values.isEmpty()) {
            throw RejectedInput.invalid(null, "There is nothing to change. Give per-key, global or mode.");
        }
        List<Administration.Edit> edits = new ArrayList<>();
        values.forEach((field, value) -> {
            LiveProperty property = LiveProperty.named(field);
            edits.add(edit(
                    name,
                    property,
                    property.valueIn(RejectedInput.checking(field, () -> property.set(policy, value)))));
        });
        return apply(edits, duration);
    }

    @Override
    public List<String> undo(String name, String... properties) {
        policy(name);
        Stream<LiveProperty> undone = properties.length == 0
                ? Stream.of(LiveProperty.values())
                : Stream.of(properties).map(LiveProperty::named).distinct();
        return apply(undone.map(property -> edit(name, property, "")).toList(), null);
    }

    @Override
    public List<BusyCaller> top(String name) {
        policy(name);
        return report().top(name);
    }

    @Override
    public CallerControl byKey(String name, String... values) {
        return lookup(name).byKey(values);
    }

    @Override
    public CallerControl byAddress(String name, String address) {
        return lookup(name).byAddress(address);
    }

    @Override
    public CallerControl byId(String name, String id) {
        return lookup(name).byId(id);
    }

    List<String> apply(List<Administration.Edit> edits, @Nullable Duration duration) {
        if (duration != null && (duration.toMillis() <= 0 || duration.compareTo(Durations.MAX) > 0)) {
            throw RejectedInput.invalid("for", "Give a time from 1ms to " + Durations.MAX.toDays() + "d, or none.");
        }
        if (!admin.parts.enabled()) {
            throw new RateLimitAdminException(
                    409, null, "Rate limits are switched off by quarkus.rate-limit.enabled=false.");
        }
        ClusterReport report = report();
        if (report.mostAreSilent()) {
            throw new StoreUnavailableException();
        }
        admin.apply(edits, duration, name());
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

    private Policy policy(String name) {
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

    private static Administration.Edit edit(String policy, LiveProperty property, String value) {
        return new Administration.Edit(new StoredChange.Target(policy, property.written, ""), "", value);
    }

    private static PolicyStatus status(Policy policy, PolicyCalls calls) {
        return new PolicyStatusView(
                policy.name(),
                Optional.ofNullable(policy.perKey()).map(LimitText::of),
                Optional.ofNullable(policy.global()).map(LimitText::of),
                LiveProperty.MODE.valueIn(policy),
                calls.admitted(),
                calls.refused());
    }
}
