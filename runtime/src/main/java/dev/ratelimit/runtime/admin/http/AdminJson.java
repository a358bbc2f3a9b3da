package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.admin.ClusterHistory;
import dev.ratelimit.runtime.admin.ManagedCaller;
import dev.ratelimit.runtime.admin.Operator;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.entry.LimitedMethods;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.time.Clock;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON that the routes answer with. */
final class AdminJson {
    /** Ten minutes, for the small charts. */
    private static final int RECENT_SLOTS = 40;

    private AdminJson() {}

    static JsonObject status(Operator operator, Engine engine) {
        Operator.Overview overview = operator.overview();
        List<RateLimitChange> changes = operator.changes();
        Storage storage = engine.storage();
        return JsonObject.of(
                "store",
                JsonObject.of("kind", storage.kind(), "state", storage.status().failing() ? "failing" : "available"),
                "nodes",
                array(
                        overview.nodes(),
                        node -> JsonObject.of("name", node.name(), "state", node.state(), "since", text(node.since()))),
                "policies",
                array(
                        overview.policies(),
                        policy -> policy(policy, operator, changes)
                                .mergeIn(settings(operator.policy(policy.name()), engine.methods()))
                                .put("history", history(operator.history(policy.name(), RECENT_SLOTS)))
                                .put("marks", array(operator.recentChanges(policy.name()), AdminJson::mark))
                                .put("top", top(overview.top().getOrDefault(policy.name(), List.of())))),
                "changes",
                changes(changes));
    }

    /** What cannot change while the application runs. */
    private static JsonObject settings(Policy policy, LimitedMethods methods) {
        String verbs = policy.methods().isEmpty() ? "" : String.join(", ", new TreeSet<>(policy.methods())) + " ";
        Stream<String> annotated = methods.all().stream()
                .filter(method -> method.policyNames().contains(policy.name()))
                .map(method -> method.spec().id())
                .sorted();
        return JsonObject.of(
                "key",
                        methods.keySources(policy).stream()
                                .map(KeySource::written)
                                .toList(),
                "locks-out", policy.hasLockout(),
                "guards",
                        Stream.concat(policy.paths().stream().map(verbs::concat), annotated)
                                .toList());
    }

    static JsonArray history(List<ClusterHistory.Point> points) {
        return array(
                points,
                point -> JsonObject.of(
                        "at",
                        point.at().toString(),
                        "seconds",
                        point.seconds(),
                        "admitted",
                        point.admitted(),
                        "refused",
                        point.refused()));
    }

    static JsonArray lockouts(List<RateLimitAdmin.LockedOutCaller> callers) {
        return array(
                callers,
                caller -> JsonObject.of(
                        "id",
                        caller.id(),
                        "caller",
                        caller.caller(),
                        "until",
                        caller.until().toString()));
    }

    /** @param changes all that are in force, of which it picks the policy's own */
    static JsonObject policy(RateLimitAdmin.PolicyStatus policy, Operator operator, List<RateLimitChange> changes) {
        JsonObject plans = new JsonObject();
        new TreeMap<>(operator.policy(policy.name()).plans().byName())
                .forEach((name, limits) -> plans.put(name, LimitText.of(limits)));
        JsonObject json = new JsonObject()
                .put("name", policy.name())
                .put("per-key", policy.perKey().orElse(null))
                .put("global", policy.global().orElse(null))
                .put("plans", plans)
                .put("mode", policy.mode())
                .put("admitted", policy.admitted())
                .put("refused", policy.refused());
        JsonObject byProperty = new JsonObject();
        changes.stream()
                .filter(change -> change.policy().equals(policy.name())
                        && change.callerId().isEmpty())
                .forEach(change -> byProperty.put(change.property(), terms(change)));
        return byProperty.isEmpty() ? json : json.put("change", byProperty);
    }

    static JsonArray top(List<RateLimitAdmin.BusyCaller> callers) {
        return array(
                callers,
                busy -> new JsonObject()
                        .put("id", busy.id())
                        .put("caller", busy.caller())
                        .put("calls", busy.calls())
                        .put("refused", busy.refused()));
    }

    /** It needs nothing from the store. */
    static JsonObject caller(ManagedCaller caller) {
        JsonObject json = new JsonObject()
                .put("id", caller.id())
                .put("caller", caller.caller())
                .put("limit", caller.limit());
        caller.ownLimit().ifPresent(change -> json.put("own-limit", terms(change)));
        return json;
    }

    /** A caller without a limit has no count of tokens. */
    static JsonObject callerWithUsage(ManagedCaller caller) {
        Usage usage = caller.usage();
        boolean unlimited = usage.equals(BucketUsage.UNLIMITED);
        JsonObject json = caller(caller);
        caller.lockout()
                .ifPresent(left -> json.put(
                        "lockout",
                        JsonObject.of(
                                "seconds-left",
                                Clock.secondsRoundedUp(left.toNanos()),
                                "until",
                                Instant.now()
                                        .plus(left)
                                        .truncatedTo(ChronoUnit.SECONDS)
                                        .toString())));
        PlanUsage plan = caller.planUsage();
        json.put("plan", plan.plan())
                .put("may-have-other-plan", caller.mayHaveOtherPlan())
                .put("recorded", caller.isRecorded())
                .put("limits", array(plan.limits(), AdminJson::limit))
                .put("changes", changes(caller.ownLimits()))
                .put("notes", caller.notes());
        return json.put("available", unlimited ? null : usage.available())
                .put("burst", unlimited ? null : usage.burst())
                .put(
                        "seconds-until-full",
                        Clock.secondsRoundedUp(usage.untilRefilled().toNanos()));
    }

    private static JsonObject limit(PlanUsage.OfLimit limit) {
        JsonObject json = JsonObject.of(
                "limit",
                limit.limit(),
                "total",
                limit.total(),
                "used",
                limit.used(),
                "remaining",
                limit.remaining(),
                "resets-at",
                text(limit.resetsAt()));
        return limit.periodStart() == null
                ? json
                : json.put("period-start", text(limit.periodStart()))
                        .put("granted", limit.granted())
                        .put("overage", limit.overage())
                        .put("previous-used", limit.previousUsed());
    }

    /** @param changes each target's from the bottom up */
    static JsonArray changes(List<RateLimitChange> changes) {
        JsonArray all = new JsonArray();
        for (int i = 0; i < changes.size(); i++) {
            RateLimitChange change = changes.get(i);
            JsonObject json = JsonObject.of("policy", change.policy(), "property", change.property());
            change.callerId()
                    .ifPresent(id -> json.put("caller-id", id)
                            .put("caller", change.caller().orElseThrow()));
            all.add(json.mergeIn(terms(change))
                    .put("covered", i + 1 < changes.size() && target(change).equals(target(changes.get(i + 1)))));
        }
        return all;
    }

    private static JsonObject mark(RateLimitChange change) {
        return terms(change)
                .put("property", change.property())
                .put("caller", change.caller().orElse(null));
    }

    private static List<?> target(RateLimitChange change) {
        return List.of(change.policy(), change.property(), change.callerId());
    }

    static <T> JsonArray array(List<T> items, Function<T, JsonObject> json) {
        return new JsonArray(items.stream().map(json).toList());
    }

    private static JsonObject terms(RateLimitChange change) {
        return new JsonObject()
                .put("id", change.id())
                .put("from", change.oldValue())
                .put("to", change.newValue())
                .put("by", change.by())
                .put("at", change.at().toString())
                .put("until", change.until().map(Instant::toString).orElse(null));
    }

    private static @Nullable String text(@Nullable Instant time) {
        return time == null ? null : time.toString();
    }
}
