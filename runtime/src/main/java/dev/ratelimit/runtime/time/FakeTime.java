package dev.ratelimit.runtime.time;

import java.util.Comparator;
import java.util.PriorityQueue;

/** A clock and timer that move only when told to, for the simulator and for tests. */
public final class FakeTime implements Clock, Timer {

    public static final long MILLI = 1_000_000;
    public static final long SECOND = 1000 * MILLI;

    private record Task(long nanos, long order, Runnable action) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::nanos).thenComparingLong(Task::order));
    private long now;
    private long added;

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public void at(long nanos, Runnable task) {
        tasks.add(new Task(nanos, added++, task));
    }

    public void runUntil(long nanos) {
        while (!tasks.isEmpty() && tasks.element().nanos() <= nanos) {
            Task task = tasks.remove();
            now = Math.max(now, task.nanos());
            task.action().run();
        }
        now = Math.max(now, nanos);
    }

    public void advance(long nanos) {
        runUntil(now + nanos);
    }
}
