package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.file.BucketFolder;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The folder that a node in production uses when {@code store.directory} is not set. */
final class DefaultFolder {
    /** Under the working folder. */
    static final Path PARENT = Path.of("rate-limit-data");

    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final String PROPERTY = "quarkus.rate-limit.store.directory";
    private static final Duration LONGEST_UNSAVED_REFILL = Duration.ofHours(1);

    private DefaultFolder() {}

    /** Whether something can last, and nothing else keeps it. */
    static boolean isNeeded(Settings settings, boolean injectsAdmin) {
        if (!settings.durable() || settings.directory() != null || settings.remote() != null) {
            return false;
        }
        return injectsAdmin
                || settings.adminRole() != null
                || activePolicies(settings).anyMatch(DefaultFolder::canLast);
    }

    /**
     * Opens the first folder in {@code parent} that no running node has locked. Null if it cannot be written.
     *
     * @throws ConfigurationException if a calendar quota's counts would not be safe there
     */
    static @Nullable BucketFolder open(Path parent, Settings settings) {
        BucketFolder folder;
        try {
            folder = BucketFolder.openFirstFree(parent);
        } catch (IOException e) {
            stopOrWarn(parent, "cannot be written (" + BucketFolder.describe(e) + ")", settings);
            return null;
        }
        try {
            if (isOnOverlay(folder.path())) {
                stopOrWarn(
                        parent, "is on the container's own file system, and is deleted with the container", settings);
            }
        } catch (ConfigurationException e) {
            folder.close();
            throw e;
        }
        return folder;
    }

    private static void stopOrWarn(Path parent, String problem, Settings settings) {
        String cause = PROPERTY + " is not set, and the default folder " + parent.toAbsolutePath() + " " + problem;
        String cure = "Mount a writable volume there or name one in that property, use a remote store, or set"
                + " quarkus.rate-limit.store.durable=false to accept the loss";
        Optional<Policy> withQuota =
                activePolicies(settings).filter(Policy::hasQuota).findFirst();
        if (withQuota.isPresent()) {
            throw new ConfigurationException(
                    "%s. The calendar quota of policy '%s' would lose its counts. %s"
                            .formatted(cause, withQuota.get().name(), cure),
                    Set.of(PROPERTY));
        }
        LOG.warnf("%s. Counts, lockouts and live changes can be lost when all nodes stop. %s", cause, cure);
    }

    private static boolean isOnOverlay(Path folder) {
        try {
            // Rootless containers have fuse-overlayfs, and old ones aufs.
            return Files.getFileStore(folder).type().matches(".*overlay.*|aufs");
        } catch (IOException e) {
            LOG.debug("Not every system tells on which file system a folder is", e);
            return false;
        }
    }

    private static boolean canLast(Policy policy) {
        return policy.hasLockout()
                || policy.plans().asksBean()
                || limitsOf(policy).anyMatch(DefaultFolder::canLast);
    }

    private static boolean canLast(Limits limits) {
        return limits.hasQuota()
                || limits.asList().stream().anyMatch(limit -> limit.windowNanos(0) > LONGEST_UNSAVED_REFILL.toNanos());
    }

    private static Stream<Policy> activePolicies(Settings settings) {
        return settings.policies().values().stream().filter(Policy::isActive);
    }

    private static Stream<Limits> limitsOf(Policy policy) {
        return Stream.concat(
                Stream.of(policy.perKeyLimits(), policy.globalLimits()),
                policy.plans().allLimits());
    }
}
