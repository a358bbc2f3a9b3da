package dev.ratelimit.runtime.entry.graphql;

import static java.util.Objects.requireNonNull;

import graphql.schema.DataFetchingEnvironment;
import io.smallrye.graphql.execution.datafetcher.PlugableBatchableDataFetcher;
import io.smallrye.graphql.execution.datafetcher.helper.BatchLoaderHelper;
import io.smallrye.graphql.schema.model.Operation;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.dataloader.BatchLoaderEnvironment;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;

/** Fetches a field, or a batch of them, as a {@link FieldCall}, and turns a refusal into an error on each field. */
final class FieldFetcher implements PlugableBatchableDataFetcher<Object, Object> {
    private final PlugableBatchableDataFetcher<Object, Object> fetcher;
    private final @Nullable Operation plain;

    /** @param plain the operation, if it returns a plain value on the event loop */
    FieldFetcher(PlugableBatchableDataFetcher<Object, Object> fetcher, @Nullable Operation plain) {
        this.fetcher = fetcher;
        this.plain = plain;
    }

    @Override
    public Object get(DataFetchingEnvironment field) {
        return fetch(field, () -> fetcher.get(field))
                .handle((result, failure) ->
                        failure != null ? FieldErrors.of(failure, field) : withErrors(result, field));
    }

    @Override
    @SuppressWarnings("unchecked")
    public CompletionStage<List<Object>> load(List<Object> sources, BatchLoaderEnvironment batch) {
        List<DataFetchingEnvironment> fields = batch.getKeyContextsList().stream()
                .map(context -> (DataFetchingEnvironment)
                        requireNonNull(((Map<?, ?>) context).get(BatchLoaderHelper.DATA_FETCHING_ENVIRONMENT)))
                .toList();
        return fetch(fields.get(0), () -> fetcher.load(sources, batch))
                .handle((results, failure) -> failure == null
                        ? (List<Object>) results
                        : fields.stream()
                                .<Object>map(field -> FieldErrors.of(failure, field))
                                .toList());
    }

    @SuppressWarnings("unchecked")
    private CompletableFuture<Object> fetch(DataFetchingEnvironment field, Callable<Object> framework) {
        return FieldCall.of(field, plain)
                .run(framework)
                .thenCompose(result -> result instanceof CompletionStage<?> stage
                        ? (CompletionStage<Object>) stage
                        : CompletableFuture.completedFuture(result));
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
