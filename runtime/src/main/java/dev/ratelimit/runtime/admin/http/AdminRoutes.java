package dev.ratelimit.runtime.admin.http;

import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.PATCH;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.admin.ManagedCaller;
import dev.ratelimit.runtime.admin.Operator;
import dev.ratelimit.runtime.admin.RejectedInput;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.config.Values;
import dev.ratelimit.runtime.engine.Engine;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The routes of administration, from their own root on. Each action runs on a worker, since it may wait for other nodes. */
record AdminRoutes(Engine engine, Router router) {
    private interface Action {
        Object answer(RoutingContext routing, Operator operator);
    }

    private static final int MAX_LOCKOUTS_SHOWN = 1000;

    static Router router(Vertx vertx, Engine engine, Handler<RoutingContext> access) {
        Router router = Router.router(vertx);
        router.route().handler(access);
        router.route()
                .method(PATCH)
                .method(PUT)
                .method(POST)
                .handler(BodyHandler.create(false)
                        .setBodyLimit(AdminInput.MAX_BODY_BYTES)
                        .setMergeFormAttributes(false));
        AdminPage.addTo(router);
        new AdminRoutes(engine, router).addResources();
        router.route()
                .handler(
                        routing -> AdminResponses.problem(routing, 404, "There is no such route. Start at /policies."));

        return router;
    }

    private void addResources() {
        resource("/status", Map.of(GET, (routing, operator) -> AdminJson.status(operator, engine)));
        resource("/changes", Map.of(GET, (routing, operator) -> AdminJson.changes(operator.changes())));
        resource("/changes/:id", Map.of(DELETE, AdminRoutes::undoChange));
        resource("/policies", Map.of(GET, (routing, operator) -> policies(operator)));
        resource("/policies/:name", Map.of(GET, AdminRoutes::policy, PATCH, AdminRoutes::change));
        resource("/policies/:name/change", Map.of(DELETE, AdminRoutes::undo));
        resource(
                "/policies/:name/top",
                Map.of(GET, (routing, operator) -> AdminJson.top(operator.top(AdminInput.policy(routing)))));
        resource(
                "/policies/:name/history",
                Map.of(GET, (routing, operator) -> AdminJson.history(operator.lastHour(AdminInput.policy(routing)))));
        resource("/policies/:name/lockouts", Map.of(GET, AdminRoutes::lockouts, DELETE, AdminRoutes::endLockouts));
        resource("/policies/:name/caller", Map.of(GET, AdminRoutes::caller, DELETE, AdminRoutes::reset));
        resource("/policies/:name/caller/limit", Map.of(PUT, AdminRoutes::limit, DELETE, AdminRoutes::removeLimit));
        resource("/policies/:name/caller/grant", Map.of(POST, AdminRoutes::grant));
    }

    private void resource(String path, Map<HttpMethod, Action> actions) {
        actions.forEach((method, action) -> router.route(method, path)
                .blockingHandler(
                        routing -> {
                            Operator operator = engine.administration().operator(() -> AdminAccess.operator(routing));
                            AdminResponses.json(routing, action.answer(routing, operator));
                        },
                        /* ordered= */ false));
        String allowed =
                actions.keySet().stream().map(HttpMethod::name).sorted().collect(Collectors.joining(", "));
        router.route(path).handler(routing -> {
            routing.response().putHeader("Allow", allowed);
            AdminResponses.problem(routing, 405, "This route takes " + allowed + ".");
        });
    }

    private static JsonArray policies(Operator operator) {
        List<RateLimitAdmin.PolicyStatus> policies = operator.policies();
        List<RateLimitChange> changes = operator.changes();
        return AdminJson.array(policies, policy -> AdminJson.policy(policy, operator, changes));
    }

    private static JsonObject policy(RoutingContext routing, Operator operator) {
        return AdminJson.policy(operator.status(AdminInput.policy(routing)), operator, operator.changes());
    }

    private static JsonObject change(RoutingContext routing, Operator operator) {
        AdminInput.query(routing);
        AdminInput.Fields fields = AdminInput.fields(routing);
        List<String> warnings = operator.change(AdminInput.policy(routing), fields.values(), fields.duration());
        return policy(routing, operator).put("warnings", new JsonArray(warnings));
    }

    private static JsonObject undo(RoutingContext routing, Operator operator) {
        List<String> properties = AdminInput.query(routing, "property").getAll("property");
        List<String> warnings = operator.undo(AdminInput.policy(routing), properties.toArray(String[]::new));
        return policy(routing, operator).put("warnings", new JsonArray(warnings));
    }

    private static JsonObject undoChange(RoutingContext routing, Operator operator) {
        return JsonObject.of("warnings", new JsonArray(operator.undoChange(routing.pathParam("id"))));
    }

    private static JsonArray lockouts(RoutingContext routing, Operator operator) {
        return AdminJson.lockouts(
                operator.lockouts(AdminInput.policy(routing), AdminInput.beginningOfKey(routing)).stream()
                        .limit(MAX_LOCKOUTS_SHOWN)
                        .toList());
    }

    private static JsonObject endLockouts(RoutingContext routing, Operator operator) {
        return JsonObject.of(
                "ended",
                operator.endLockouts(AdminInput.policy(routing), AdminInput.beginningOfKey(routing))
                        .size());
    }

    private static JsonObject grant(RoutingContext routing, Operator operator) {
        Map<String, String> fields =
                AdminInput.fields(routing, AdminInput.TOKENS, "id").values();
        long tokens = RejectedInput.checking(
                AdminInput.TOKENS,
                () -> Values.whole(fields.getOrDefault(AdminInput.TOKENS, "").strip(), 1, Limit.MAX_TOKENS));
        ManagedCaller caller = AdminInput.caller(routing, operator);
        caller.grant(tokens, fields.get("id"));
        return AdminJson.callerWithUsage(caller).put("warnings", new JsonArray(caller.notes()));
    }

    private static JsonObject caller(RoutingContext routing, Operator operator) {
        return AdminJson.callerWithUsage(AdminInput.caller(routing, operator));
    }

    private static JsonObject reset(RoutingContext routing, Operator operator) {
        ManagedCaller caller = AdminInput.caller(routing, operator);
        caller.reset();
        return AdminJson.callerWithUsage(caller);
    }

    private static JsonObject limit(RoutingContext routing, Operator operator) {
        AdminInput.Fields fields = AdminInput.fields(routing, "limit", AdminInput.DURATION, Operator.REPLACE);
        String limit = fields.values().get("limit");
        if (limit == null) {
            throw RejectedInput.invalid("limit", "It is missing. Give blocked, unlimited or a limit such as 1/s.");
        }
        ManagedCaller caller = AdminInput.caller(routing, operator);
        boolean replace = RejectedInput.checking(
                Operator.REPLACE, () -> Values.bool(fields.values().getOrDefault(Operator.REPLACE, "false")));
        List<String> warnings =
                replace ? caller.replaceLimits(limit, fields.duration()) : caller.limit(limit, fields.duration());
        return AdminJson.caller(caller).put("warnings", new JsonArray(warnings));
    }

    private static JsonObject removeLimit(RoutingContext routing, Operator operator) {
        ManagedCaller caller = AdminInput.caller(routing, operator);
        List<String> warnings = caller.removeLimit();
        return AdminJson.caller(caller).put("warnings", new JsonArray(warnings));
    }

    /** For the router above, since a failure starts again from the top one. */
    static void failed(RoutingContext routing) {
        if (routing.failure() instanceof RateLimitAdminException rejected) {
            AdminResponses.problem(routing, rejected);
        } else if (routing.failure() instanceof StoreUnavailableException) {
            AdminResponses.problem(
                    routing,
                    503,
                    "The rate limit store is unavailable, or the plan is unknown. Changes that are in force stay in force. Try again later.");
        } else if (routing.statusCode() == 413) {
            AdminResponses.problem(routing, AdminInput.bodyTooLarge());
        } else if (routing.statusCode() == 400) {
            AdminResponses.problem(
                    routing,
                    400,
                    "The request cannot be decoded. Send JSON as application/json, and write % in a query as %25.");
        } else {
            routing.next();
        }
    }
}
