package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jboss.logging.Logger;

/**
 * Runs a starting node's write path until the JVM has loaded it and begun to compile it, with keys enough to meet several
 * owners. The buckets are full again at once.
 */
final class WarmUp {
    private static final Duration LONGEST = Duration.ofSeconds(2);
    private static final int ROUNDS = 25;
    private static final int KEYS = 8;

    private WarmUp() {}

    static void run(Backend store, Clock clock) {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        try {
            for (int round = 0; round < ROUNDS && System.nanoTime() - deadline < 0; round++) {
                write(store, clock.nanos())
                        .orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                        .join();
            }
        } catch (CompletionException e) {
            Logger.getLogger(WarmUp.class).debug("The warm-up was cut short; another node may have just gone", e);
        }
    }

    private static CompletableFuture<?> write(Backend store, long nowNanos) {
        Write take = new Write(Limits.INSTANT, nowNanos, 0, true, List.of(Op.Take.of(1)));
        Write read = new Write(Limits.INSTANT, nowNanos, 0, false, List.of(new Op.Read()));
        return CompletableFuture.allOf(LongStream.range(0, KEYS)
                .mapToObj(i -> List.of(
                        store.apply(BucketKey.global(i << 32, 0), take),
                        store.apply(BucketKey.perKey(i << 32, 0), read)))
                .flatMap(List::stream)
                .map(CompletionStage::toCompletableFuture)
                .toArray(CompletableFuture<?>[]::new));
    }
}
