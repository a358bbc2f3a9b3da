package dev.ratelimit.runtime.store.hotrod;

import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Keeps failed beats from filling the log. It warns once for each kind of failure, since a server that is back may then
 * refuse the login, or the caches. The client also logs every attempt, and a server may lock a user out, so attempts
 * that fail for security settings become rarer. Only the thread that beats uses it.
 */
final class BeatFailures {
    private static final int MOST_BEATS_APART = 30;

    /** A cache that another node is just creating is not ready, which is no fault unless it lasts. */
    private static final int QUIET_BEATS_NOT_READY = 3;

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");

    private final String client;
    private String lastKind = "";
    private int beatsApart = 1;
    private int beatsToSkip;
    private int beatsNotReady;

    BeatFailures(String client) {
        this.client = client;
    }

    /** To be asked once at every beat. */
    boolean skipBeat() {
        if (beatsToSkip == 0) {
            return false;
        }
        beatsToSkip--;
        return true;
    }

    void add(Throwable failure) {
        if (ServerErrors.isCacheNotReady(failure) && ++beatsNotReady <= QUIET_BEATS_NOT_READY) {
            return;
        }
        Optional<String> problem = ServerErrors.securityProblem(failure);
        beatsApart = problem.isPresent() ? Math.min(2 * beatsApart, MOST_BEATS_APART) : 1;
        beatsToSkip = beatsApart - 1;

        String kind = problem.orElse(failure.getClass().getName());
        if (!kind.equals(lastKind)) {
            lastKind = kind;
            LOG.warnf(
                    "Rate limits cannot use the server of Infinispan client '%s', and will keep trying: %s",
                    client,
                    problem.map(advice -> advice + " (" + ServerErrors.rootCause(failure) + ")")
                            .orElse(failure.toString()));
        }
    }

    void clear() {
        lastKind = "";
        beatsApart = 1;
        beatsNotReady = 0;
    }
}
