package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Timer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The calls that a bucket has refused only because of other calls in progress, and that ask again in a moment. None holds a
 * thread.
 *
 * <p>A call that lacks a slot asks once more, because a client can send its next request before the end of its last one has
 * reached the bucket. A call that lacks tokens under {@code count=failures} goes on asking while outcomes keep arriving.
 *
 * <p>One lock guards the waiting calls, which are woken outside it.
 */
final class Retries {
    static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A call from code that has said nothing for this long counts as failed. */
    static final long SILENT_CALL_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** How long a call waits when no token comes back. It outlasts a silent call, to meet the lockout that one may start. */
    static final long NO_PROGRESS_NANOS = SILENT_CALL_NANOS + 10 * PAUSE_NANOS;

    static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(10);
    static final int MAX_PER_BUCKET = 100;
    private static final int MAX = 10_000;

    /** How long one call has been asking. It belongs to the call's {@link Acquisition}. */
    static final class Budget {
        private final long sinceNanos;
        private long progressNanos;
        private long givenBack = -1;
        private boolean askedAgainForSlot;

        Budget(long nowNanos) {
            sinceNanos = nowNanos;
        }

        boolean allowsRetry(Decision.Refused refused, Op.Take take, long nowNanos) {
            if (nowNanos + PAUSE_NANOS - sinceNanos
                    > Math.min(LONGEST_NANOS, take.cost() == 0 ? LONGEST_NANOS : take.maxWaitNanos())) {
                return false;
            }
            if (refused.isOnlyForSlot(take, nowNanos)) {
                boolean first = !askedAgainForSlot;
                askedAgainForSlot = true;
                return first;
            }
            if (refused.state().history().givenBack() != givenBack) {
                givenBack = refused.state().history().givenBack();
                progressNanos = nowNanos;
            }
            return nowNanos - progressNanos <= NO_PROGRESS_NANOS;
        }
    }

    private final IdentityHashMap<Runnable, BucketKey> waiting = new IdentityHashMap<>();
    private final Map<BucketKey, Integer> countByBucket = new HashMap<>();
    private final Timer timer;
    private boolean closed;

    Retries(Timer timer) {
        this.timer = timer;
    }

    /** Runs the retry in a moment, or at shutdown. False if too many calls are waiting. */
    boolean add(BucketKey bucket, long nowNanos, Runnable retry) {
        synchronized (this) {
            if (closed || waiting.size() == MAX || countByBucket.getOrDefault(bucket, 0) == MAX_PER_BUCKET) {
                return false;
            }
            waiting.put(retry, bucket);
            countByBucket.merge(bucket, 1, Integer::sum);
        }
        timer.at(nowNanos + PAUSE_NANOS, () -> wake(retry));
        return true;
    }

    void close() {
        List<Runnable> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(waiting.keySet());
        }
        all.forEach(this::wake);
    }

    private void wake(Runnable retry) {
        synchronized (this) {
            BucketKey bucket = waiting.remove(retry);
            if (bucket == null) {
                return;
            }
            countByBucket.computeIfPresent(bucket, (key, count) -> count == 1 ? null : count - 1);
        }
        retry.run();
    }
}
