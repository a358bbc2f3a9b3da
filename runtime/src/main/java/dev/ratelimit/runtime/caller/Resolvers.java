package dev.ratelimit.runtime.caller;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Caller;
import dev.ratelimit.KeyResolver;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.runtime.time.OccasionalWarning;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The application's key and plan beans, asked with a deadline. */
public final class Resolvers {
    public static final Resolvers NONE = new Resolvers(Map.of(), Map.of(), Duration.ZERO);

    private final Map<String, KeyResolver> keys;
    private final Map<String, PlanResolver> plans;
    private final Duration timeout;
    private final OccasionalWarning failures = new OccasionalWarning("dev.ratelimit.caller");

    public Resolvers(Map<String, KeyResolver> keys, Map<String, PlanResolver> plans, Duration timeout) {
        this.keys = keys;
        this.plans = plans;
        this.timeout = timeout;
    }

    CompletableFuture<@Nullable String> key(String bean, Caller caller) {
        return ask(bean, () -> requireNonNull(keys.get(bean)).key(caller));
    }

    /** The future fails if the bean or {@code read} does. */
    <T> CompletableFuture<@Nullable T> plan(String bean, Caller caller, Function<Plan, T> read) {
        return ask(
                bean,
                () -> requireNonNull(plans.get(bean))
                        .plan(caller)
                        .onItem()
                        .ifNotNull()
                        .transform(read));
    }

    private <T> CompletableFuture<@Nullable T> ask(String bean, Supplier<Uni<? extends T>> call) {
        return Uni.createFrom()
                .<T>deferred(call)
                .ifNoItem()
                .after(timeout)
                .fail()
                .onFailure()
                .invoke(failure -> failures.warn("Rate limit resolver bean:" + bean + " failed or timed out", failure))
                .subscribeAsCompletionStage();
    }
}
