package dev.ratelimit.runtime.entry.graphql;

import dev.ratelimit.runtime.http.Problem;
import dev.ratelimit.runtime.store.Causes;
import graphql.ExceptionWhileDataFetching;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import graphql.execution.DataFetcherResult;
import graphql.schema.DataFetchingEnvironment;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A refusal as GraphQL reports it. */
final class FieldErrors {
    private FieldErrors() {}

    /**
     * The result of a field that was refused, or given up because its client has left.
     *
     * @throws CompletionException for any other failure, which SmallRye GraphQL then handles as usual
     */
    static DataFetcherResult<Object> of(Throwable failure, DataFetchingEnvironment field) {
        GraphQLError error = error(failure, field);
        if (error == null) {
            throw failure instanceof CompletionException wrapped ? wrapped : new CompletionException(failure);
        }
        // A batch of federated entities must be answered with a list of the same size, and its errors are read only
        // from that.
        if (field.getArgument("__typename") instanceof List<?> entities) {
            return DataFetcherResult.newResult()
                    .data(Collections.nCopies(
                            entities.size(),
                            DataFetcherResult.newResult().error(error).build()))
                    .build();
        }
        return DataFetcherResult.newResult().error(error).build();
    }

    /** Replaces the general error that SmallRye GraphQL has made of a refusal. */
    static Object rewrite(Object item, DataFetchingEnvironment field) {
        if (item instanceof DataFetcherResult<?> result) {
            for (GraphQLError general : result.getErrors()) {
                GraphQLError error = general instanceof ExceptionWhileDataFetching thrown
                        ? error(thrown.getException(), field)
                        : null;
                if (error != null) {
                    return DataFetcherResult.newResult().error(error).build();
                }
            }
        }
        return item;
    }

    private static @Nullable GraphQLError error(Throwable failure, DataFetchingEnvironment field) {
        Problem problem = Problem.ofCause(failure);
        if (problem != null) {
            return error(problem, field);
        }
        return Causes.find(failure, CancellationException.class) != null
                        && QueryCall.of(field).clientHasLeft()
                ? GraphqlErrorBuilder.newError(field)
                        .message("The client has left.")
                        .build()
                : null;
    }

    private static GraphQLError error(Problem problem, DataFetchingEnvironment field) {
        Map<String, Object> extensions = new LinkedHashMap<>();
        extensions.put("code", problem.kind() == null ? "BAD_REQUEST" : "RATE_LIMITED");
        if (problem.retryAfterSeconds() > 0) {
            extensions.put("retryAfter", problem.retryAfterSeconds());
        }
        Optional.ofNullable(problem.policy()).ifPresent(policy -> extensions.put("policy", policy));
        Optional.ofNullable(problem.kind()).ifPresent(kind -> extensions.put("kind", kind.name()));
        return GraphqlErrorBuilder.newError(field)
                .message("%s", problem.detail())
                .extensions(extensions)
                .build();
    }
}
