package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Policy;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Warns of limits that last so long that a restart, which refills them, matters. */
final class LongLimits {
    private static final long DAY_NANOS = TimeUnit.DAYS.toNanos(1);

    private LongLimits() {}

    static void warn(Settings settings) {
        warnings(settings).forEach(Logger.getLogger("dev.ratelimit")::warn);
    }

    static List<String> warnings(Settings settings) {
        if (!settings.enabled() || settings.directory() != null || settings.remote() != null) {
            return List.of();
        }
        return settings.policies().values().stream()
                .filter(policy -> policy.isActive() && hasLongLimit(policy))
                .map(
                        policy ->
                                "Rate limit policy '" + policy.name() + "' has a limit of a day or longer, which starts"
                                        + " again when "
                                        + (settings.cluster() == null ? "this node restarts" : "all nodes restart")
                                        + ". Set quarkus.rate-limit.store.directory to a folder that survives a restart, or use remote.client")
                .toList();
    }

    private static boolean hasLongLimit(Policy policy) {
        return Stream.concat(
                        Stream.of(policy.perKeyLimits(), policy.globalLimits()),
                        policy.plans().allLimits())
                .flatMap(limits -> limits.asList().stream())
                .anyMatch(limit -> Math.max(limit.periodNanos(), limit.windowNanos(0)) >= DAY_NANOS);
    }
}
