package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.graphql.api.Subscription;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.graphql.GraphQLApi;
import org.eclipse.microprofile.graphql.Query;

/** GraphQL fields. */
@GraphQLApi
@RateLimited("calls")
@RateLimited("failures")
@RateLimited("turns")
public class GraphQlEndings {

    private final Work work;

    GraphQlEndings(Work work) {
        this.work = work;
    }

    @Query("plainEnding")
    @NonBlocking
    public String plain(String key) {
        return work.plain(key);
    }

    @Query("blockingEnding")
    @Blocking
    public String blocking(String key) {
        return work.plain(key);
    }

    @Query("uniEnding")
    public Uni<String> uni(String key) {
        return work.uni(key);
    }

    @Query("stageEnding")
    public CompletionStage<String> stage(String key) {
        return work.stage(key);
    }

    @Subscription("multiEnding")
    public Multi<String> multi(String key) {
        return work.multi(key);
    }
}
