package dev.ratelimit.runtime.time;

import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** A timer with one thread that follows the buckets' clock, so that moving the clock forward also ends waits. */
public final class ClockTimer implements Timer, AutoCloseable {

    private static final Logger LOG = Logger.getLogger(ClockTimer.class);

    private record Task(Clock clock, long nanos, Runnable action) implements Delayed {
        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(nanos - clock.nanos(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(nanos, ((Task) other).nanos);
        }
    }

    private final DelayQueue<Task> tasks = new DelayQueue<>();
    private final Clock clock;
    private final Thread thread;

    public ClockTimer(Clock clock) {
        this.clock = clock;
        this.thread = new Thread(this::run, "rate-limit-timer");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void at(long nanos, Runnable task) {
        tasks.add(new Task(clock, nanos, task));
    }

    /** Makes the thread look at the clock again. */
    public void clockMoved() {
        at(0, () -> {});
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        while (true) {
            try {
                tasks.take().action.run();
            } catch (InterruptedException closed) {
                return;
            } catch (RuntimeException | Error e) {
                LOG.error("A rate limit task failed", e);
            }
        }
    }
}
