package dev.ratelimit.runtime.entry.graphql;

import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.RequestCharges;
import dev.ratelimit.runtime.http.HttpCallContexts;
import dev.ratelimit.runtime.http.RequestEnd;
import dev.ratelimit.runtime.limiter.LimitResult;
import graphql.schema.DataFetchingEnvironment;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.smallrye.graphql.execution.context.SmallRyeContext;
import io.smallrye.graphql.execution.context.SmallRyeContextManager;
import io.smallrye.graphql.schema.model.Operation;
import io.vertx.ext.web.RoutingContext;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.microprofile.graphql.Source;
import org.jspecify.annotations.Nullable;

/**
 * The fetching of one field. A request has many, so a field's method is charged on each call, like any bean's. Only a plain
 * method on the event loop counts as an endpoint, with charges of its own, which lets it wait.
 */
final class FieldCall extends EntryCall {
    private final CallContext request;
    private final @Nullable Operation plain;

    private FieldCall(CallContext request, RequestCharges charges, @Nullable Operation plain) {
        super(request, charges);
        this.request = request;
        this.plain = plain;
    }

    /** @param plain the operation, if it returns a plain value on the event loop */
    static FieldCall of(DataFetchingEnvironment field, @Nullable Operation plain) {
        CallContext request = requestOf(field);
        RequestCharges shared = plain == null ? request.charges() : null;
        return new FieldCall(request, shared == null ? new RequestCharges() : shared, plain);
    }

    static boolean clientHasLeft(DataFetchingEnvironment field) {
        RoutingContext routing = requestOf(field).request();
        return routing != null && RequestEnd.isClosed(routing);
    }

    CompletableFuture<Object> run(Callable<Object> framework) {
        CompletableFuture<Object> result = dispatch(framework);
        return plain == null
                ? result
                : result.whenComplete((done, failure) -> charges().completed());
    }

    @Override
    public boolean isEndpoint(LimitedMethod limited, Method method) {
        return plain != null
                && isDispatching()
                && limited.spec().id().startsWith(plain.getClassName() + "#" + plain.getMethodName() + "(")
                && method.getParameterCount() == plain.getArguments().size();
    }

    /** A batch method answers one field for each of its sources. */
    @Override
    public int calls(Method method, @Nullable Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Collection<?> sources && isSource(method.getParameters()[i])) {
                return sources.size();
            }
        }
        return 1;
    }

    /** The request hears of it too, for its quota fields. */
    @Override
    public void note(LimitResult result, boolean endpoint) {
        if (endpoint) {
            super.note(result, true);
        }
        request.note(result, false);
    }

    /** Quarkus ends the request scope from the response's end handler, so that handler must not be replaced. */
    @Override
    public void cancelOnDisconnect(CompletableFuture<?> waiting) {
        RoutingContext routing = request.request();
        if (routing != null) {
            RequestEnd.cancelOnClose(routing, waiting);
        }
    }

    /** Keeps the field's {@code Context}, which is the thread's. */
    @Override
    public Executor executor() {
        SmallRyeContext field = SmallRyeContextManager.getCurrentSmallRyeContext();
        Executor executor = super.executor();
        return task -> executor.execute(() -> {
            SmallRyeContextManager.restore(field);
            try {
                task.run();
            } finally {
                SmallRyeContextManager.clearCurrentSmallRyeContext();
            }
        });
    }

    private static boolean isSource(Parameter parameter) {
        return parameter.isAnnotationPresent(Source.class);
    }

    /** The request scope is not active for every field, but Quarkus keeps its state with the query. */
    private static CallContext requestOf(DataFetchingEnvironment field) {
        return field.getGraphQlContext().computeIfAbsent(FieldCall.class, key -> {
            HttpCallContexts contexts =
                    Arc.container().instance(HttpCallContexts.class).get();
            if (field.getGraphQlContext().get("state") instanceof InjectableContext.ContextState scope) {
                for (Object bean : scope.getContextualInstances().values()) {
                    if (bean instanceof CurrentVertxRequest current && current.getCurrent() != null) {
                        return contexts.of(current.getCurrent());
                    }
                }
            }
            return contexts.current();
        });
    }
}
