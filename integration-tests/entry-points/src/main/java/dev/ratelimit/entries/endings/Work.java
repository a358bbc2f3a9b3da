package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimitExceededException;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/** The body of every method in this package. A test decides when and how it ends, and names each call by its key. */
@Singleton
public class Work {

    public static final String PLANNED = "A planned failure";

    public enum Result {
        VALUE,
        EXCEPTION,
        MAPPED_EXCEPTION,
        CANCELLATION
    }

    /** Each protocol answers it in an orderly way: with 404, {@code NOT_FOUND}, its message, or from {@code @OnError}. */
    public static final class Mapped extends StatusRuntimeException {
        private static final long serialVersionUID = 1L;

        Mapped() {
            super(Status.NOT_FOUND.withDescription(PLANNED));
        }
    }

    private final Map<String, CompletableFuture<String>> results = new ConcurrentHashMap<>();
    private final Set<String> started = ConcurrentHashMap.newKeySet();
    private final NestedCalls nested;

    Work(NestedCalls nested) {
        this.nested = nested;
    }

    String plain(String key) {
        try {
            return stage(key).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    CompletableFuture<String> stage(String key) {
        return uni(key).subscribeAsCompletionStage();
    }

    Uni<String> uni(String key) {
        return nestedCalls(key).chain(() -> result(key));
    }

    /** Its only item comes before it waits for its result. If that is there already, it has none. */
    Multi<String> multi(String key) {
        Multi<String> first = future(key).isDone()
                ? Multi.createFrom().empty()
                : Multi.createFrom().item("first");
        return Multi.createBy()
                .concatenating()
                .streams(first, uni(key).toMulti().skip().first(1));
    }

    boolean hasStarted(String key) {
        return started.contains(key);
    }

    void finish(String key, Result result) {
        switch (result) {
            case VALUE -> future(key).complete("done");
            case EXCEPTION -> future(key).completeExceptionally(new IllegalStateException(PLANNED));
            case MAPPED_EXCEPTION -> future(key).completeExceptionally(new Mapped());
            case CANCELLATION -> future(key).completeExceptionally(new CancellationException(PLANNED));
        }
    }

    /** One returns, one throws, and one is refused because the outer call has the only slot. */
    private Uni<?> nestedCalls(String key) {
        if (!key.startsWith("NESTED")) {
            return Uni.createFrom().voidItem();
        }
        return Uni.join()
                .all(
                        nested.returns(key),
                        nested.fails(key).onFailure(Mapped.class).recoverWithNull(),
                        nested.needsSlot(key)
                                .onFailure(RateLimitExceededException.class)
                                .recoverWithNull())
                .andFailFast();
    }

    private Uni<String> result(String key) {
        started.add(key);
        return Uni.createFrom().completionStage(future(key).copy());
    }

    private CompletableFuture<String> future(String key) {
        return results.computeIfAbsent(key, absent -> new CompletableFuture<>());
    }
}
