package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.config.KeySource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An annotated method's plan, worked out once. */
public final class Site {

    /** One annotation, bound to its policy. */
    public static final class Use {
        private final Guard guard;
        private final SiteSpec.Use spec;
        private final @Nullable ArgumentReader key;
        private final @Nullable ArgumentReader cost;
        private final Demand withoutArguments;

        Use(Guard guard, List<KeySource> sources, SiteSpec.Use spec) {
            this.guard = guard;
            this.spec = spec;
            this.key = spec.keyFrom() == null ? null : new ArgumentReader(spec.keyFrom());
            this.cost = spec.costFrom() == null ? null : new ArgumentReader(spec.costFrom());
            this.withoutArguments = new Demand(guard, Given.of(sources, null), spec.cost(), spec.maxWaitNanos());
        }

        public Guard guard() {
            return guard;
        }

        public boolean needsArguments() {
            return key != null || cost != null;
        }

        public boolean isPaidBy(Holding holding) {
            return cost == null
                    && holding.cost() >= spec.cost()
                    && holding.guard().name().equals(guard.name());
        }

        public boolean needsUser() {
            return guard.identifier().needsUser(withoutArguments.given().sources());
        }

        /** @throws InvalidCostException if the arguments hold no usable cost */
        public Demand demand(@Nullable Object[] arguments) {
            if (!needsArguments() || !guard.active()) {
                return withoutArguments;
            }
            Object value = key == null ? null : key.read(arguments);
            Given given = Given.of(withoutArguments.given().sources(), value == null ? null : value.toString());
            return new Demand(guard, given, cost == null ? spec.cost() : cost(cost, arguments), spec.maxWaitNanos());
        }

        private long cost(ArgumentReader reader, @Nullable Object[] arguments) {
            long tokens = reader.read(arguments) instanceof Number number ? number.longValue() : 0;
            if (tokens < 1 && guard.isEnforced()) {
                throw new InvalidCostException(guard.name(), reader.written());
            }
            return Math.max(1, tokens);
        }
    }

    private final SiteSpec spec;
    private final List<Use> uses;
    private final boolean enforced;
    private final boolean mayQueue;
    private final boolean countsFailures;

    Site(SiteSpec spec, List<Use> uses) {
        this.spec = spec;
        this.uses = List.copyOf(uses);
        this.enforced = uses.stream().anyMatch(use -> use.guard.isEnforced());
        this.mayQueue = uses.stream().anyMatch(use -> use.guard.mayQueue());
        this.countsFailures = uses.stream().anyMatch(use -> use.guard.spec().countFailures());
    }

    public SiteSpec spec() {
        return spec;
    }

    public List<Use> uses() {
        return uses;
    }

    /** Whether any of its policies can refuse or delay a call. */
    public boolean isEnforced() {
        return enforced;
    }

    public boolean mayQueue() {
        return mayQueue;
    }

    public boolean countsFailures() {
        return countsFailures;
    }

    public static List<Demand> demands(List<Use> uses, @Nullable Object[] arguments) {
        if (uses.size() == 1) {
            return List.of(uses.get(0).demand(arguments));
        }
        return uses.stream().map(use -> use.demand(arguments)).toList();
    }
}
