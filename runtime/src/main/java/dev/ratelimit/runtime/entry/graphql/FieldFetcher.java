package dev.ratelimit.runtime.entry.graphql;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.PolicyAnnotation;
import dev.ratelimit.runtime.limiter.LimitRequest;
import graphql.execution.DataFetcherResult;
import graphql.schema.DataFetchingEnvironment;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.arc.impl.LazyValue;
import io.quarkus.smallrye.graphql.runtime.spi.datafetcher.RequestContextHelper;
import io.smallrye.graphql.execution.datafetcher.MultiDataFetcher;
import io.smallrye.graphql.execution.datafetcher.PlugableBatchableDataFetcher;
import io.smallrye.graphql.execution.datafetcher.helper.ArgumentHelper;
import io.smallrye.graphql.execution.datafetcher.helper.BatchLoaderHelper;
import io.smallrye.graphql.execution.datafetcher.helper.OperationInvoker;
import io.smallrye.graphql.schema.model.Operation;
import io.smallrye.graphql.spi.ClassloadingService;
import io.smallrye.graphql.transformation.AbstractDataFetcherException;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.dataloader.BatchLoaderEnvironment;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;

/**
 * Fetches a field, or a batch of them, and turns a refusal into an error on each field.
 *
 * <p>A limited field is admitted before Quarkus's fetcher runs. That fetcher runs blocking fields one after another for each event loop, so
 * a field that waited there would hold up other callers. It also keeps an entry for every fetch that throws.
 */
final class FieldFetcher implements PlugableBatchableDataFetcher<Object, Object> {

    /** The operation's method, which exists only once the application has started. */
    private record Field(LimitedMethod method, Admission admission) {}

    private final PlugableBatchableDataFetcher<Object, Object> fetcher;
    private final Operation operation;
    private final LazyValue<Optional<Field>> limited = new LazyValue<>(this::findMethod);

    FieldFetcher(PlugableBatchableDataFetcher<Object, Object> fetcher, Operation operation) {
        this.fetcher = fetcher;
        this.operation = operation;
    }

    /** A {@code Multi} is charged by the interceptor, when it is subscribed to. */
    @Override
    public Object get(DataFetchingEnvironment field) {
        Callable<Object> framework = () -> fetcher.get(field);
        Field method =
                fetcher instanceof MultiDataFetcher ? null : limited.get().orElse(null);
        Object[] arguments = method == null ? null : arguments(method, field);
        return (method == null || arguments == null
                        ? fetch(field, framework)
                        : fetchLimited(method, field, arguments, 1, framework))
                .handle((result, failure) ->
                        failure != null ? FieldErrors.of(failure, field) : withErrors(result, field));
    }

    /** A batch answers one field for each of its sources, and each is charged. */
    @Override
    @SuppressWarnings("unchecked")
    public CompletionStage<List<Object>> load(List<Object> sources, BatchLoaderEnvironment batch) {
        BatchLoaderHelper helper = new BatchLoaderHelper();
        List<DataFetchingEnvironment> fields = batch.getKeyContextsList().stream()
                .map(context -> helper.getDataFetchingEnvironment((Map<String, Object>) context))
                .toList();
        Callable<Object> framework = () -> fetcher.load(sources, batch);
        return limited.get()
                .map(method -> fetchLimited(
                        method,
                        fields.get(0),
                        helper.getArguments(helper.getBatchContext(sources, batch)),
                        sources.size(),
                        framework))
                .orElseGet(() -> fetch(fields.get(0), framework))
                .handle((results, failure) -> failure == null
                        ? (List<Object>) results
                        : fields.stream()
                                .<Object>map(field -> FieldErrors.of(failure, field))
                                .toList());
    }

    private CompletableFuture<Object> fetchLimited(
            Field method, DataFetchingEnvironment field, Object[] arguments, int count, Callable<Object> framework) {
        QueryCall query = QueryCall.of(field);
        CallScope scope = query.open(field);
        scope.expect(method.method());
        // The application's resolvers expect the request scope.
        ManagedContext requestScope = Arc.container().requestContext();
        boolean wasActive = requestScope.isActive();
        RequestContextHelper.reactivate(requestScope, field);
        CompletableFuture<@Nullable RuntimeException> answer;
        try {
            List<LimitRequest> requests = method.method().requests(scope, arguments, annotation -> true);
            requests.replaceAll(request -> request.times(count));
            answer = method.admission().onCallersThread(scope, requests);
        } catch (RuntimeException e) {
            answer = CompletableFuture.<@Nullable RuntimeException>completedFuture(e);
        } finally {
            if (!wasActive) {
                requestScope.deactivate();
            }
        }
        return answer.thenCompose(
                        failure -> failure == null ? fetch(field, framework) : CompletableFuture.failedFuture(failure))
                .whenComplete((result, failure) -> query.end(
                        field,
                        result instanceof DataFetcherResult<?> fetched && fetched.hasErrors()
                                ? CallOutcome.FAILURE
                                : CallOutcome.of(failure)));
    }

    @SuppressWarnings("unchecked")
    private static CompletableFuture<Object> fetch(DataFetchingEnvironment field, Callable<Object> framework) {
        try {
            Object result = CurrentScope.during(QueryCall.of(field)::currentScope, framework);
            return result instanceof CompletionStage<?> stage
                    ? ((CompletionStage<Object>) stage).toCompletableFuture()
                    : CompletableFuture.completedFuture(result);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    /** Null if they cannot be read, which Quarkus's fetcher then reports. */
    private Object @Nullable [] arguments(Field method, DataFetchingEnvironment field) {
        try {
            return method.method().hasAnnotation(PolicyAnnotation::needsArguments)
                    ? new ArgumentHelper(operation.getArguments())
                            .getArguments(field)
                            .toArray()
                    : new Object[0];
        } catch (AbstractDataFetcherException | RuntimeException unreadable) {
            return null;
        }
    }

    private Optional<Field> findMethod() {
        Engine engine = Arc.container().instance(Engine.class).get();
        Class<?> type = ClassloadingService.get().loadClass(operation.getClassName());
        return Optional.ofNullable(engine.methods().find(type, new OperationInvoker(operation).getMethod()))
                .map(method -> new Field(method, engine.admission()));
    }

    /** A subscription does not fail. It emits its failure as a last result. */
    private static Object withErrors(Object result, DataFetchingEnvironment field) {
        if (!(result instanceof Publisher<?> subscription)) {
            return result;
        }
        return FlowAdapters.toPublisher(Multi.createFrom()
                .publisher(FlowAdapters.toFlowPublisher(subscription))
                .map(item -> FieldErrors.rewrite(item, field)));
    }
}
