package dev.ratelimit.runtime.store.remote;

import static java.util.Objects.requireNonNull;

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

    private final String server;
    private String lastKind = "";
    private int beatsApart = 1;
    private int beatsToSkip;
    private int beatsNotReady;

    BeatFailures(String server) {
        this.server = server;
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
        if (ServerException.is(ServerException.Kind.NOT_READY, failure) && ++beatsNotReady <= QUIET_BEATS_NOT_READY) {
            return;
        }
        Throwable cause = failure instanceof ServerException ? requireNonNull(failure.getCause()) : failure;
        boolean security = ServerException.is(ServerException.Kind.SECURITY, failure);
        beatsApart = security ? Math.min(2 * beatsApart, MOST_BEATS_APART) : 1;
        beatsToSkip = beatsApart - 1;
        boolean hasAdvice = security
                || ServerException.is(ServerException.Kind.NO_WRITES, failure)
                || ServerException.is(ServerException.Kind.UNFIT, failure);
        String kind = hasAdvice
                ? String.valueOf(failure.getMessage())
                : cause.getClass().getName();
        if (!kind.equals(lastKind)) {
            lastKind = kind;
            LOG.warnf(
                    "Rate limits cannot use %s, and will keep trying: %s",
                    server, hasAdvice ? kind + " (" + cause + ")" : cause);
        }
    }

    void clear() {
        lastKind = "";
        beatsApart = 1;
        beatsNotReady = 0;
    }
}
