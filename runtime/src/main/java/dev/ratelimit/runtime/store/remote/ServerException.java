package dev.ratelimit.runtime.store.remote;

import dev.ratelimit.runtime.store.Causes;

/** A failure of a {@link RemoteServer} that the store treats in a way of its own. It never reaches an application. */
public final class ServerException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public enum Kind {
        UNREACHABLE,
        /** Another node is just creating what the server lacks. */
        NOT_READY,
        /** A login, a permission or a certificate is wrong, which seldom ends by itself. */
        SECURITY
    }

    private final Kind kind;

    /** @param message what to tell an operator */
    public ServerException(Kind kind, String message, Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    static boolean is(Kind kind, Throwable failure) {
        return Causes.unwrap(failure) instanceof ServerException known && known.kind == kind;
    }

    /** For adapters, which may use nothing of ours outside this package. */
    public static Throwable unwrap(Throwable failure) {
        return Causes.unwrap(failure);
    }
}
