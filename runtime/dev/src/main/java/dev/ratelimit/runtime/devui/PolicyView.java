package dev.ratelimit.runtime.devui;

import dev.ratelimit.Usage;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.observe.DecisionCounts;
import dev.ratelimit.runtime.observe.Outcome;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running policy, as its page shows it.
 *
 * @param perKey empty if not set, as is {@code global}
 * @param counts this node's decisions, by the name of each {@link Outcome}
 * @param globalLevel null without a global rate, or while the store does not answer
 */
public record PolicyView(
        String name,
        String mode,
        String perKey,
        String global,
        List<String> key,
        Map<String, String> plans,
        boolean fair,
        int reservePercent,
        double knownAfterSeconds,
        Traffic traffic,
        List<String> methods,
        List<String> paths,
        Map<Outcome, Long> counts,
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

    static PolicyView of(Policy policy, Engine engine, DecisionCounts counts, @Nullable Gauge globalLevel) {

        Map<String, String> plans = new TreeMap<>();
        policy.plans().byName().forEach((plan, limits) -> plans.put("Plan " + plan, LimitText.of(limits)));
        policy.plans()
                .overrides()
                .written()
                .forEach((caller, limits) -> plans.put("Caller " + caller, LimitText.of(limits)));
        String verbs = policy.methods().isEmpty() ? "" : String.join(", ", new TreeSet<>(policy.methods())) + " ";
        return new PolicyView(
                policy.name(),
                policy.mode().name().toLowerCase(Locale.ROOT),
                policy.perKey() == null ? "" : LimitText.of(policy.perKey()),
                policy.global() == null ? "" : LimitText.of(policy.global()),
                engine.methods().keySources(policy).stream()
                        .map(KeySource::written)
                        .toList(),
                plans,
                policy.fair(),
                policy.reservePercent(),
                (double) policy.knownAfter().toMillis() / 1e3,
                Traffic.against(policy.perKeyLimits(), policy.globalLimits()),
                engine.methods().all().stream()
                        .filter(method -> method.policyNames().contains(policy.name()))
                        .map(method -> method.spec().id())
                        .sorted()
                        .toList(),
                policy.paths().stream().map(path -> verbs + path).toList(),
                Stream.of(Outcome.values())
                        .collect(Collectors.toMap(outcome -> outcome, outcome -> counts.count(policy, outcome))),
                engine.limiter().waiting(policy.name()),
                globalLevel);
    }
}
