package dev.ratelimit.bench;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A closed loop: two threads go round the nodes with at most {@link #OUTSTANDING} calls open between them, and every
 * call is timed.
 *
 * <p>Each thread has its own driver. It notes an answer that is already there without a lock; a later answer is noted
 * by the thread that brings it, under the lock of a second tally. Both are read once every permit is back.
 */
final class Driver {
    static final int OUTSTANDING = 64;
    private static final int THREADS = 2;
    private static final int PERMITS = OUTSTANDING / THREADS;
    private static final long ANSWER_WITHIN_SECONDS = 60;

    /** What a run counted. */
    record Counts(long calls, long admitted, double seconds, Histogram nanos, long writes) {
        Sample sample() {
            return new Sample(
                    calls / seconds,
                    nanos.getValueAtPercentile(50) / 1e3,
                    nanos.getValueAtPercentile(99) / 1e3,
                    (double) writes / calls,
                    (double) admitted / calls);
        }

        Counts allAdmitted() {
            Sample.check(
                    calls > 0 && admitted == calls,
                    admitted + " of " + calls + " calls were admitted, where all were due");
            return this;
        }
    }

    private static final class Tally {
        final Histogram nanos = new Histogram(3);
        long admitted;

        void note(boolean wasAdmitted, long tookNanos) {
            nanos.recordValue(tookNanos);
            admitted += wasAdmitted ? 1 : 0;
        }
    }

    /** Names a thread's next caller, or null when the run is over. */
    private interface Callers {
        @Nullable
        String next(long nowNanos);
    }

    private final Semaphore permits = new Semaphore(PERMITS);
    private final Tally inline = new Tally();
    private final Tally later = new Tally();
    private volatile @Nullable Throwable failure;

    private Driver() {}

    /** Callers drawn at random, as fast as they are answered. */
    static Counts flatOut(Nodes nodes, Work work, String[] callers, Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        return run(
                nodes,
                work,
                now -> now - end < 0 ? callers[ThreadLocalRandom.current().nextInt(callers.length)] : null);
    }

    /** Callers who have never called before, as fast as they are answered. */
    static Counts newCallers(Nodes nodes, Work work, Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        return run(
                nodes,
                work,
                now -> now - end < 0
                        ? Long.toHexString(ThreadLocalRandom.current().nextLong())
                        : null);
    }

    /** One caller, with a pause before each call of each thread. */
    static Counts paced(Nodes nodes, Work work, String caller, Duration pause, Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        return run(nodes, work, now -> {
            LockSupport.parkNanos(pause.toNanos());
            return now - end < 0 ? caller : null;
        });
    }

    static Counts eachOnce(Nodes nodes, Work work, int count, IntFunction<String> caller) throws Exception {
        AtomicInteger next = new AtomicInteger();
        return run(nodes, work, now -> {
            int index = next.getAndIncrement();
            return index < count ? caller.apply(index) : null;
        });
    }

    private static Counts run(Nodes nodes, Work work, Callers callers) throws Exception {
        List<Nodes.Decider> deciders = nodes.deciders(work);
        Callable<Driver> task = () -> new Driver().drive(deciders, callers);
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            long writesBefore = nodes.writes();
            long start = System.nanoTime();
            List<Future<Driver>> finished = threads.invokeAll(Collections.nCopies(THREADS, task));
            double seconds = (System.nanoTime() - start) / 1e9;
            Tally sum = new Tally();
            for (Future<Driver> driver : finished) {
                for (Tally tally : List.of(driver.get().inline, driver.get().later)) {
                    sum.nanos.add(tally.nanos);
                    sum.admitted += tally.admitted;
                }
            }
            nodes.checkHealthy();
            return new Counts(
                    sum.nanos.getTotalCount(), sum.admitted, seconds, sum.nanos, nodes.writes() - writesBefore);
        } finally {
            threads.shutdown();
        }
    }

    /** The thread holds one permit at a time, and hands it to a call only if that call has to wait. */
    private Driver drive(List<Nodes.Decider> deciders, Callers callers) throws InterruptedException {
        acquire(1);
        long now = System.nanoTime();
        int node = 0;
        for (String caller = callers.next(now); caller != null && failure == null; caller = callers.next(now)) {
            node = node + 1 == deciders.size() ? 0 : node + 1;
            long sent = System.nanoTime();
            CompletableFuture<Boolean> answer = deciders.get(node).decide(caller);
            now = System.nanoTime();
            if (answer.isDone()) {
                inline.note(answer.join(), now - sent);
            } else {
                answer.whenComplete((admitted, thrown) -> answered(Boolean.TRUE.equals(admitted), thrown, sent));
                acquire(1);
            }
        }
        acquire(PERMITS - 1);
        if (failure != null) {
            throw new IllegalStateException("A call failed", failure);
        }
        return this;
    }

    private void answered(boolean admitted, @Nullable Throwable thrown, long sentNanos) {
        long took = System.nanoTime() - sentNanos;
        if (thrown != null) {
            failure = thrown;
        }
        synchronized (later) {
            later.note(admitted, took);
        }
        permits.release();
    }

    private void acquire(int count) throws InterruptedException {
        Sample.check(permits.tryAcquire(count, ANSWER_WITHIN_SECONDS, TimeUnit.SECONDS), "calls were never answered");
    }
}
