package dev.ratelimit.runtime.entry.graphql;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.ContextExecutor;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.entry.EntryPoint;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.RequestEnd;
import dev.ratelimit.runtime.limiter.LimitResult;
import graphql.schema.DataFetchingEnvironment;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.smallrye.graphql.execution.context.SmallRyeContext;
import io.smallrye.graphql.execution.context.SmallRyeContextManager;
import io.vertx.ext.web.RoutingContext;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** One GraphQL query as an entry point. It holds no tickets itself: each limited field has an inner scope of its own. */
final class QueryCall implements EntryPoint {

    /** The scopes of the limited fields that are being fetched. */
    private final Map<DataFetchingEnvironment, CallScope> fields = Collections.synchronizedMap(new IdentityHashMap<>());

    private final CallScope request;
    private final CallScope scope;

    private QueryCall(CallScope request) {
        this.request = request;
        this.scope = CallScope.open(request.origin(), this);
    }

    static QueryCall of(DataFetchingEnvironment field) {
        return field.getGraphQlContext().computeIfAbsent(QueryCall.class, key -> new QueryCall(requestOf(field)));
    }

    CallScope open(DataFetchingEnvironment field) {
        CallScope opened = scope.inner();
        fields.put(field, opened);
        return opened;
    }

    /** A field whose method was never entered, as when security rejects it, pays nothing. */
    void end(DataFetchingEnvironment field, CallOutcome outcome) {
        CallScope opened = requireNonNull(fields.remove(field));
        opened.abandon();
        opened.end(outcome);
    }

    /**
     * Fields share a Vert.x context, and so do all queries of one WebSocket. But SmallRye GraphQL carries a context of its own to each
     * field's thread. An event loop may still have that of another request.
     */
    CallScope currentScope() {
        SmallRyeContext current = SmallRyeContextManager.getCurrentSmallRyeContext();
        DataFetchingEnvironment field = current == null ? null : current.getDataFetchingEnvironment();
        QueryCall query = field == null ? null : field.getGraphQlContext().get(QueryCall.class);
        return query != null && query.request.equals(request) ? query.fields.getOrDefault(field, query.scope) : scope;
    }

    boolean clientHasLeft() {
        RoutingContext routing = request.origin().request();
        return routing != null && RequestEnd.isClosed(routing);
    }

    /** The request hears of it too, for its quota fields. */
    @Override
    public void answered(LimitResult result) {
        request.entry().answered(result);
    }

    /** Quarkus ends the request scope from the response's end handler, so that handler must not be replaced. */
    @Override
    public void waits(CompletableFuture<?> answer) {
        RoutingContext routing = request.origin().request();
        if (routing != null) {
            RequestEnd.cancelOnClose(routing, answer);
        }
    }

    /** Keeps the field's {@code Context}, which is the thread's. */
    @Override
    public Executor executor() {
        SmallRyeContext field = SmallRyeContextManager.getCurrentSmallRyeContext();
        Executor executor = new ContextExecutor();
        return task -> executor.execute(() -> {
            SmallRyeContextManager.restore(field);
            try {
                task.run();
            } finally {
                SmallRyeContextManager.clearCurrentSmallRyeContext();
            }
        });
    }

    /** The request scope is not active for every field, but Quarkus keeps its state with the query. */
    private static CallScope requestOf(DataFetchingEnvironment field) {
        if (field.getGraphQlContext().get("state") instanceof InjectableContext.ContextState state) {
            for (Object bean : state.getContextualInstances().values()) {
                if (bean instanceof CurrentVertxRequest current && current.getCurrent() != null) {
                    return HttpCalls.instance().of(current.getCurrent()).scope();
                }
            }
        }
        return Arc.container().instance(CurrentScope.class).get().get();
    }
}
