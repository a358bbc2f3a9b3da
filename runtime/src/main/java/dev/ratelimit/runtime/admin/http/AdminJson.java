package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.admin.Operator;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.http.QuotaFields;
import dev.ratelimit.runtime.store.Board;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The JSON that the routes answer with. */
final class AdminJson {
    private AdminJson() {}

    static JsonObject status(Operator.Overview overview, List<RateLimitChange> changes, Storage storage) {
        return JsonObject.of(
                "store",
                        JsonObject.of(
                                "kind",
                                storage.kind(),
                                "state",
                                storage.status().failing() ? "failing" : "available"),
                "nodes", array(overview.nodes(), AdminJson::node),
                "policies",
                        array(
                                overview.policies(),
                                policy -> policy(policy, changes)
                                        .put("top", top(overview.top().getOrDefault(policy.name(), List.of())))),
                "changes", array(changes, AdminJson::change));
    }

    /** @param changes all that are in force, of which it picks the policy's own */
    static JsonObject policy(RateLimitAdmin.PolicyStatus policy, List<RateLimitChange> changes) {
        JsonObject json = new JsonObject()
                .put("name", policy.name())
                .put("per-key", policy.perKey().orElse(null))
                .put("global", policy.global().orElse(null))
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
    static JsonObject caller(RateLimitAdmin.CallerControl caller) {
        JsonObject json = new JsonObject()
                .put("id", caller.id())
                .put("caller", caller.caller())
                .put("limit", caller.limit());
        caller.ownLimit().ifPresent(change -> json.put("own-limit", terms(change)));
        return json;
    }

    /** A caller without a limit has no count of tokens. */
    static JsonObject callerWithUsage(RateLimitAdmin.CallerControl caller) {
        Usage usage = caller.usage();
        boolean unlimited = usage.equals(BucketUsage.UNLIMITED);
        JsonObject json = caller(caller);
        caller.lockout()
                .ifPresent(left ->
                        json.put("lockout", new JsonObject().put("seconds-left", QuotaFields.seconds(left.toNanos()))));
        return json.put("available", unlimited ? null : usage.available())
                .put("burst", unlimited ? null : usage.burst())
                .put(
                        "seconds-until-full",
                        QuotaFields.seconds(usage.untilRefilled().toNanos()));
    }

    static JsonObject change(RateLimitChange change) {
        JsonObject json = new JsonObject().put("policy", change.policy()).put("property", change.property());
        change.callerId()
                .ifPresent(
                        id -> json.put("id", id).put("caller", change.caller().orElseThrow()));
        return json.mergeIn(terms(change));
    }

    static <T> JsonArray array(List<T> items, Function<T, JsonObject> json) {
        return new JsonArray(items.stream().map(json).toList());
    }

    private static JsonObject terms(RateLimitChange change) {
        return new JsonObject()
                .put("from", change.oldValue())
                .put("to", change.newValue())
                .put("by", change.by())
                .put("at", change.at().toString())
                .put("until", change.until().map(Instant::toString).orElse(null));
    }

    private static JsonObject node(Board.Post node) {
        return JsonObject.of("name", node.node().toString(), "state", node.isSilent() ? "silent" : "up");
    }
}
