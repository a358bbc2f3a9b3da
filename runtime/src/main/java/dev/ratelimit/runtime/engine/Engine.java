package dev.ratelimit.runtime.engine;

import dev.ratelimit.RateLimitChange;
import dev.ratelimit.runtime.admin.Administration;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.LimitedMethods;
import dev.ratelimit.runtime.entry.MethodSpec;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.Grants;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.fair.FairPolicies;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import dev.ratelimit.runtime.store.Startup;
import dev.ratelimit.runtime.time.ClockTimer;
import dev.ratelimit.runtime.time.SteadyClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The running limiter of one application: its parts, put together. */
public record Engine(
        Settings settings,
        PolicyRegistry policies,
        LimitedMethods methods,
        CallerResolver callers,
        SteadyClock clock,
        ClockTimer timer,
        Storage storage,
        Limiter limiter,
        Admission admission,
        Grants grants,
        Administration administration)
        implements AutoCloseable {
    /** What the application brings, besides its settings. */
    public record Application(
            List<MethodSpec> methods,
            Resolvers resolvers,
            List<DecisionListener> listeners,
            Consumer<RateLimitChange> changeEvents,
            int workers) {
        /** One that uses the limiter only from code. */
        public static final Application PLAIN =
                new Application(List.of(), Resolvers.NONE, List.of(), change -> {}, 200);
    }

    public static Engine start(Settings settings, Application application, Function<SteadyClock, Storage> store) {
        PolicyRegistry policies = new PolicyRegistry(settings.policies().values().stream()
                .map(policy ->
                        settings.enabled() ? policy : policy.with(policy.perKey(), policy.global(), Mode.DISABLED))
                .toList());
        LimitedMethods methods = new LimitedMethods(application.methods(), policies);
        CallerResolver callers = new CallerResolver(application.resolvers(), settings.ipv6Prefix());
        SteadyClock clock = new SteadyClock();
        try (Startup startup = new Startup()) {
            Storage storage = startup.add(store.apply(clock), Storage::close);
            SharePolicies.log(settings);
            Grants grants = new Grants(storage.buckets());
            Administration administration = startup.add(
                    new Administration(new Administration.Parts(
                            settings.enabled(),
                            policies,
                            methods::keySources,
                            callers,
                            storage.buckets(),
                            grants,
                            storage::forEachBucket,
                            () -> storage.status().nodes(),
                            storage.board(),
                            storage::isUsable,
                            clock,
                            application.changeEvents())),
                    Administration::close);
            storage.restore(administration, clock);
            ClockTimer timer = startup.add(new ClockTimer(clock), ClockTimer::close);
            if (settings.adminRole() != null) {
                administration.countCalls();
            }
            List<DecisionListener> listeners = new ArrayList<>(application.listeners());
            listeners.add(administration.listener());
            Limiter limiter = new Limiter(
                    storage.buckets(),
                    () -> storage.status().nodes(),
                    clock,
                    timer,
                    callers,
                    listeners,
                    settings.maxKeys());
            if (settings.policies().values().stream().anyMatch(Policy::fair)) {
                limiter.fair().subscribe(storage.board());
                storage.every(FairPolicies.POST_EVERY, () -> limiter.fair().post(storage.board()));
            }
            Admission admission = new Admission(limiter, application.workers());
            return startup.done(new Engine(
                    settings,
                    policies,
                    methods,
                    callers,
                    clock,
                    timer,
                    storage,
                    limiter,
                    admission,
                    grants,
                    administration));
        }
    }

    /** Moves this node's clock, for tests. */
    public void advance(Duration duration) {
        clock.advance(duration.toNanos());
        timer.clockMoved();
        administration.clockMoved();
    }

    @Override
    public void close() {
        limiter.shutDown();
        administration.close();
        timer.close();
        storage.close();
    }
}
