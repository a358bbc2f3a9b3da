package dev.ratelimit.runtime.devui;

import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.observe.Ending;
import dev.ratelimit.runtime.observe.Tally;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running policy, as its page shows it.
 *
 * @param perKey empty if not set, as is {@code global}
 * @param counts this node's decisions, by the name of each {@link Ending}
 * @param globalLevel null without a global rate, or while the store does not answer
 */
public record PolicyView(
        String name,
        String mode,
        String perKey,
        String global,
        List<String> key,
        Map<String, String> plans,
        int reservePercent,
        double knownAfterSeconds,
        Traffic traffic,
        List<String> methods,
        List<String> paths,
        Map<Ending, Long> counts,
        int waiting,
        @Nullable Gauge globalLevel) {

    /** How full a bucket is. */
    public record Gauge(long burst, long used, long available, double secondsUntilRefilled) {
        static Gauge of(Usage usage) {
            return new Gauge(
                    usage.burst(),
                    usage.used(),
                    usage.available(),
                    (double) usage.untilRefilled().toMillis() / 1e3);
        }
    }

    static PolicyView of(Guard guard, Engine engine, Tally tally, @Nullable Gauge globalLevel) {
        PolicySpec spec = guard.spec();
        Map<String, String> plans = new TreeMap<>();
        spec.plans().byName().forEach((plan, limits) -> plans.put("Plan " + plan, LimitText.of(limits)));
        spec.plans().overrides().forEach((caller, limits) -> plans.put("Caller " + caller, LimitText.of(limits)));
        String verbs = spec.methods().isEmpty() ? "" : String.join(", ", spec.methods()) + " ";
        return new PolicyView(
                guard.name(),
                !guard.active() ? "disabled" : guard.isShadow() ? "shadow" : "enforce",
                spec.perKey() == null ? "" : LimitText.of(spec.perKey()),
                spec.global() == null ? "" : LimitText.of(spec.global()),
                guard.keyFromCode().stream().map(KeySource::written).toList(),
                plans,
                spec.reservePercent(),
                (double) spec.knownAfter().toMillis() / 1e3,
                Traffic.against(
                        Objects.requireNonNullElse(spec.perKey(), Allowance.Fixed.UNLIMITED),
                        guard.policy().global()),
                engine.guards().sites().stream()
                        .filter(site -> site.uses().stream()
                                .anyMatch(use -> use.guard().name().equals(guard.name())))
                        .map(site -> site.spec().id())
                        .sorted()
                        .toList(),
                spec.paths().stream().map(path -> verbs + path).toList(),
                Stream.of(Ending.values())
                        .collect(Collectors.toMap(ending -> ending, ending -> tally.count(guard.name(), ending))),
                engine.limiter().waiting(guard.name()),
                globalLevel);
    }
}
