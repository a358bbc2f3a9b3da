package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.graphql.api.Subscription;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.graphql.GraphQLApi;
import org.eclipse.microprofile.graphql.GraphQLException;
import org.eclipse.microprofile.graphql.Query;
import org.eclipse.microprofile.graphql.Source;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;

@GraphQLApi
public class Fields {
    public record Item(int id) {}

    private final InnerBean inner;

    Fields(InnerBean inner) {
        this.inner = inner;
    }

    @Query
    @RateLimited("two")
    public String blocking() {
        return Here.inRequestScope();
    }

    @Query
    @NonBlocking
    @RateLimited("two")
    public String plain() {
        return Here.inRequestScope();
    }

    @Query
    @RateLimited("two")
    public Uni<String> uni() {
        return Uni.createFrom().item(Here.inRequestScope());
    }

    @Query
    @Blocking
    @RateLimited("two")
    public Uni<String> blockingUni() {
        return Uni.createFrom().item(Here.inRequestScope());
    }

    @Query
    @RateLimited("two")
    public CompletionStage<String> stage() {
        return CompletableFuture.completedFuture(Here.inRequestScope());
    }

    @Query
    public Uni<String> inner() {
        return inner.call();
    }

    @Subscription
    @RateLimited("two")
    public Multi<String> multi() {
        return Here.multi();
    }

    @Subscription
    @RateLimited("two")
    public Publisher<String> publisher() {
        return FlowAdapters.toPublisher(Here.multi());
    }

    @Subscription
    @RateLimited("slot")
    public Multi<String> hold() {
        return Here.endless();
    }

    @Query
    @RateLimited("three")
    public String onWorker() {
        return Here.inRequestScope();
    }

    @Query
    @NonBlocking
    @RateLimited("three")
    public String onEventLoop() {
        return Here.inRequestScope();
    }

    @Query
    @NonBlocking
    @RateLimited(value = "metered", keyFrom = "account", costFrom = "cost")
    public int metered(String account, int cost) {
        return cost;
    }

    @Query
    @NonBlocking
    @RateLimited("guess")
    public String guess(String password) throws GraphQLException {
        if (!password.equals(AnyUser.PASSWORD)) {
            throw new GraphQLException("Wrong");
        }
        return Here.inRequestScope();
    }

    @Query
    @RateLimited("queue")
    public Uni<String> queued() {
        return Uni.createFrom().item(Here.inRequestScope());
    }

    @Query
    public List<Item> items() {
        return List.of(new Item(1), new Item(2));
    }

    @RateLimited("three")
    public List<String> batchOnWorker(@Source List<Item> items) {
        return Collections.nCopies(items.size(), Here.inRequestScope());
    }

    @Query
    @RateLimited("queue")
    public String queuedOnWorker() {
        return Here.inRequestScope();
    }

    @Query
    @RolesAllowed("admin")
    @RateLimited("three")
    public String forAdmins() {
        return Here.inRequestScope();
    }
}
