package dev.ratelimit.runtime.entry.graphql;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.entry.Causes;
import dev.ratelimit.runtime.http.Problem;
import graphql.ExceptionWhileDataFetching;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import graphql.execution.DataFetcherResult;
import graphql.schema.DataFetchingEnvironment;
import java.util.LinkedHashMap;
import java.util.Map;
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
        RateLimitExceededException exceeded = Causes.find(failure, RateLimitExceededException.class);
        if (exceeded != null) {
            return error(Problem.of(exceeded.refusal()), "RATE_LIMITED", field);
        }
        InvalidCallException invalid = Causes.find(failure, InvalidCallException.class);
        if (invalid != null) {
            return error(Problem.of(invalid), "BAD_REQUEST", field);
        }
        return Causes.find(failure, CancellationException.class) != null && FieldCall.clientHasLeft(field)
                ? GraphqlErrorBuilder.newError(field)
                        .message("The client has left.")
                        .build()
                : null;
    }

    private static GraphQLError error(Problem problem, String code, DataFetchingEnvironment field) {
        Map<String, Object> extensions = new LinkedHashMap<>();
        extensions.put("code", code);
        if (problem.retryAfterSeconds() > 0) {
            extensions.put("retryAfter", problem.retryAfterSeconds());
        }
        extensions.put("policy", problem.policy());
        return GraphqlErrorBuilder.newError(field)
                .message("%s", problem.detail())
                .extensions(extensions)
                .build();
    }
}
