package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.gate.Gate;
import dev.ratelimit.runtime.gate.Guards;
import dev.ratelimit.runtime.gate.SiteFinder;
import dev.ratelimit.runtime.gate.Waits;
import dev.ratelimit.runtime.gate.Watcher;
import dev.ratelimit.runtime.limiter.ClockTimer;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.store.Clock;
import dev.ratelimit.runtime.store.SteadyClock;
import java.time.Duration;
import java.util.function.Function;

/** The running limiter of one application. */
public final class Engine implements AutoCloseable {

    private final Settings settings;
    private final Guards guards;
    private final SteadyClock clock;
    private final Storage storage;
    private final ClockTimer timer;
    private final Limiter limiter;
    private final Gate gate;
    private final Waits waits;
    private final SiteFinder sites;

    /** What the application brings. */
    public record Host(Watcher watcher, int workers) {}

    public Engine(Settings settings, Guards guards, Function<SteadyClock, Storage> storage, Host host) {
        this.settings = settings;
        this.guards = guards;
        this.clock = new SteadyClock();
        this.storage = storage.apply(clock);
        this.timer = new ClockTimer(clock);
        this.limiter = new Limiter(this.storage.buckets(), clock, timer);
        this.gate = new Gate(limiter, host.watcher());
        this.waits = new Waits(gate, host.workers());
        this.sites = new SiteFinder(guards);
    }

    public Settings settings() {
        return settings;
    }

    public Guards guards() {
        return guards;
    }

    public Clock clock() {
        return clock;
    }

    public Storage storage() {
        return storage;
    }

    public Limiter limiter() {
        return limiter;
    }

    public Gate gate() {
        return gate;
    }

    public Waits waits() {
        return waits;
    }

    public SiteFinder sites() {
        return sites;
    }

    /** Moves this node's clock, for tests. */
    public void advance(Duration duration) {
        clock.advance(duration.toNanos());
        timer.clockMoved();
    }

    @Override
    public void close() {
        limiter.shutDown();
        timer.close();
        storage.close();
    }
}
