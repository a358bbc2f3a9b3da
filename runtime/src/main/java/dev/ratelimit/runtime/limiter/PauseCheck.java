package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.time.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Finds out whether any node has paused a bucket since it gave out a turn in its queue. A cluster or a server is asked just before the turn,
 * so that the call still starts on time.
 */
record PauseCheck(Buckets store, Timer timer) {
    private static final long AHEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A slower store is not waited for, or the calls whose turns come meanwhile would all start together. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Completes around the time of the turn, with the turn as it then stands. */
    CompletableFuture<Decision.Granted> of(BucketRef bucket, Decision.Granted turn) {
        if (turn.issuer() != null) {
            return completedFuture(turn);
        }
        CompletableFuture<Decision.Granted> moved = new CompletableFuture<>();
        timer.at(turn.startNanos() - (store.remembersRefusals() ? AHEAD_NANOS : 0), () -> {
            store.apply(bucket, new Op.Read(), InProgress.NONE)
                    .whenComplete(
                            (state, storeFailed) -> moved.complete(state == null ? turn : turn.afterPausesOf(state)));
            if (!moved.isDone()) {
                timer.at(turn.startNanos() + PATIENCE_NANOS, () -> moved.complete(turn));
            }
        });
        return moved;
    }
}
