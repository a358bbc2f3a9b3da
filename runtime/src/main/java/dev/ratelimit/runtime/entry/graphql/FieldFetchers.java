package dev.ratelimit.runtime.entry.graphql;

import io.quarkus.smallrye.graphql.runtime.spi.datafetcher.QuarkusDataFetcherService;
import io.smallrye.graphql.execution.datafetcher.MultiDataFetcher;
import io.smallrye.graphql.execution.datafetcher.PlugableBatchableDataFetcher;
import io.smallrye.graphql.execution.datafetcher.PublisherDataFetcher;
import io.smallrye.graphql.schema.model.Operation;
import io.smallrye.graphql.schema.model.Type;
import io.smallrye.graphql.spi.DataFetcherService;

/** Wraps the fetcher of each operation in a {@link FieldFetcher}. SmallRye GraphQL finds it as a service. */
public class FieldFetchers implements DataFetcherService {
    private final DataFetcherService quarkus = new QuarkusDataFetcherService();

    /** The lowest number is asked first. */
    @Override
    public Integer getPriority() {
        return quarkus.getPriority() - 1;
    }

    @Override
    public PlugableBatchableDataFetcher<?, ?> getDefaultDataFetcher(Operation operation, Type type) {
        return wrap(quarkus.getDefaultDataFetcher(operation, type), operation);
    }

    @Override
    public PlugableBatchableDataFetcher<?, ?> getUniDataFetcher(Operation operation, Type type) {
        return wrap(quarkus.getUniDataFetcher(operation, type), operation);
    }

    @Override
    public PlugableBatchableDataFetcher<?, ?> getCompletionStageDataFetcher(Operation operation, Type type) {
        return wrap(quarkus.getCompletionStageDataFetcher(operation, type), operation);
    }

    @Override
    public PlugableBatchableDataFetcher<?, ?> getMultiDataFetcher(Operation operation, Type type) {
        return wrap(new MultiDataFetcher<>(operation, type), operation);
    }

    @Override
    public PlugableBatchableDataFetcher<?, ?> getPublisherDataFetcher(Operation operation, Type type) {
        return wrap(new PublisherDataFetcher<>(operation, type), operation);
    }

    @SuppressWarnings("unchecked")
    private static FieldFetcher wrap(PlugableBatchableDataFetcher<?, ?> fetcher, Operation operation) {
        return new FieldFetcher((PlugableBatchableDataFetcher<Object, Object>) fetcher, operation);
    }
}
