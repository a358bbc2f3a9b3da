package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.runtime.admin.ManagedCaller;
import dev.ratelimit.runtime.admin.Operator;
import dev.ratelimit.runtime.admin.RejectedInput;
import dev.ratelimit.runtime.config.Durations;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what an operator has sent. Each method throws {@link RateLimitAdminException} with the cause. */
final class AdminInput {
    static final int MAX_BODY_BYTES = 4096;

    static final String DURATION = "for";
    static final String TOKENS = "tokens";
    private static final Set<String> UNQUOTED = Set.of(Operator.REPLACE, TOKENS);

    /** A body: its fields other than {@code for}, and the time that {@code for} gives. */
    record Fields(Map<String, String> values, @Nullable Duration duration) {}

    private AdminInput() {}

    static RateLimitAdminException bodyTooLarge() {
        return new RateLimitAdminException(413, null, "The body is larger than " + MAX_BODY_BYTES + " bytes.");
    }

    /**
     * The body is JSON whatever its media type says, since {@code curl -d} calls it a form.
     *
     * @param known none if the operator checks the names
     */
    static Fields fields(RoutingContext routing, String... known) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Map.Entry<String, Object> field : object(routing.body().buffer())) {
            String name = field.getKey();
            Object value = field.getValue();
            if (known.length > 0 && !List.of(known).contains(name)) {
                throw RejectedInput.invalid(
                        name, "There is no such field. There are " + String.join(", ", known) + ".");
            }
            if (value instanceof String || (value != null && UNQUOTED.contains(name))) {
                values.put(name, value.toString());
            } else if (value != null || !name.equals(DURATION)) {
                throw RejectedInput.invalid(name, "Give it as text, in quotes, as it is written in the configuration.");
            }
        }
        String duration = values.remove(DURATION);
        return new Fields(
                values, duration == null ? null : RejectedInput.checking(DURATION, () -> Durations.parse(duration)));
    }

    /** The query, which may have only these parameters. */
    static MultiMap query(RoutingContext routing, String... known) {
        MultiMap query = routing.queryParams();
        for (String name : query.names()) {
            if (!List.of(known).contains(name)) {
                throw RejectedInput.invalid(
                        name,
                        "There is no such parameter"
                                + (known.length == 0 ? "." : ". Use " + String.join(" or ", known) + "."));
            }
        }
        return query;
    }

    static ManagedCaller caller(RoutingContext routing, Operator admin) {
        MultiMap query = query(routing, "key", "address", "id");
        String policy = policy(routing);
        if (query.names().size() != 1
                || (!query.contains("key") && query.entries().size() > 1)) {
            throw RejectedInput.invalid(null, "Name one caller, by key=, address= or id=.");
        }
        if (query.contains("key")) {
            return admin.byKey(policy, query.getAll("key").toArray(String[]::new));
        }
        return query.contains("id")
                ? admin.byId(policy, query.get("id"))
                : admin.byAddress(policy, query.get("address"));
    }

    static String[] beginningOfKey(RoutingContext routing) {
        return query(routing, "key").getAll("key").toArray(String[]::new);
    }

    static String policy(RoutingContext routing) {
        return routing.pathParam("name");
    }

    /** Another handler, with a larger limit, may have read the body already. */
    private static JsonObject object(@Nullable Buffer body) {
        if (body != null && body.length() > MAX_BODY_BYTES) {
            throw bodyTooLarge();
        }
        String cure = "The body must be a JSON object, such as {\"per-key\":\"1/s\"} or {\"limit\":\"blocked\"}.";
        try {
            if (body != null && Json.decodeValue(body) instanceof JsonObject object) {
                return object;
            }
        } catch (DecodeException e) {
            throw RejectedInput.invalid(null, "This is not valid JSON. " + cure);
        }
        throw RejectedInput.invalid(null, cure);
    }
}
