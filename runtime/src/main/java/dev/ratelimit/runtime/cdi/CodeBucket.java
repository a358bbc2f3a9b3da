package dev.ratelimit.runtime.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Reading;
import dev.ratelimit.runtime.gate.Resumer;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.store.BucketKey;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Peeks at, resets and pauses a bucket from code. */
abstract class CodeBucket implements RateLimiter.Bucket {

    /** A bucket's name and limits. */
    record Found(BucketKey key, Allowance limits) {}

    final CodeLimiter limiter;

    CodeBucket(CodeLimiter limiter) {
        this.limiter = limiter;
    }

    abstract Guard guard();

    abstract CompletableFuture<Found> find(Visit visit);

    @Override
    public Uni<Usage> peek() {
        return apply(Op.Read::new);
    }

    @Override
    public Usage peekAndAwait() {
        return applyAndAwait(new Op.Read());
    }

    @Override
    public Uni<Void> reset() {
        return apply(Op.Reset::new).replaceWithVoid();
    }

    @Override
    public void resetAndAwait() {
        applyAndAwait(new Op.Reset());
    }

    @Override
    public Uni<Void> pause(Duration duration) {
        long nanos = nanos(duration);
        return apply(() -> new Op.Pause(limiter.clock().nanos() + nanos)).replaceWithVoid();
    }

    @Override
    public void pauseAndAwait(Duration duration) {
        applyAndAwait(new Op.Pause(limiter.clock().nanos() + nanos(duration)));
    }

    static long nanos(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("A duration cannot be negative: " + duration);
        }
        return Math.min(Limit.FOREVER, TimeUnit.NANOSECONDS.convert(duration));
    }

    private Uni<Usage> apply(Supplier<Op> op) {
        Visit visit = limiter.visits().current();
        return Uni.createFrom().completionStage(() -> {
            CompletableFuture<Usage> usage = apply(visit, op.get());
            return usage.isDone() ? usage : usage.whenCompleteAsync((done, failure) -> {}, new Resumer());
        });
    }

    /** The answer wakes this thread directly, since there may be no other worker free to carry it. */
    private Usage applyAndAwait(Op op) {
        Uni<Usage> usage =
                Uni.createFrom().completionStage(() -> apply(limiter.visits().current(), op));
        return usage.await().indefinitely();
    }

    private CompletableFuture<Usage> apply(Visit visit, Op op) {
        return guard().active()
                ? find(visit).thenCompose(found -> apply(found, op))
                : completedFuture(Reading.UNLIMITED);
    }

    private CompletableFuture<Usage> apply(Found found, Op op) {
        if (found.limits() instanceof Allowance.Limited limited) {
            Limits limits = limited.limits();
            return limiter.store()
                    .apply(guard().policy().bucket(found.key(), limits), op)
                    .thenApply(state -> Reading.tightest(new Bucket(state, limits, state.atNanos()), limits));
        }
        if (found.limits() == Allowance.Fixed.BLOCKED) {
            return completedFuture(Reading.BLOCKED);
        }
        if (op instanceof Op.Pause) {
            throw new IllegalStateException(
                    "This bucket of policy '" + guard().name() + "' cannot be paused, because it has no limit");
        }
        return completedFuture(Reading.UNLIMITED);
    }
}
