package dev.ratelimit.runtime.store.remote;

import dev.ratelimit.runtime.store.Causes;
import java.io.IOException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A failure of a {@link RemoteServer} that the store treats in a way of its own. It never reaches an application. */
public final class ServerException extends RuntimeException {

    private static final long serialVersionUID = 1;
    private static final int MOST_CAUSES = 20;
    private static final Pattern LOGIN = Pattern.compile("(?i)(?<=://)\\S*@|(?<=password=)[^&\\s]+");

    public enum Kind {
        UNREACHABLE,
        /** Another node is just creating what the server lacks. */
        NOT_READY,
        /** A login, a permission or a certificate is wrong, which seldom ends by itself. */
        SECURITY,
        /** The server is full or read-only. */
        NO_WRITES,
        /** The server is set up in a way that cannot work. At the start, that stops the application. */
        UNFIT
    }

    private final Kind kind;

    /** @param message what to tell an operator */
    public ServerException(Kind kind, String message, Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public static boolean is(Kind kind, Throwable failure) {
        return Causes.unwrap(failure) instanceof ServerException known && known.kind == kind;
    }

    /** The messages of the failure and its causes. A client's messages can have a whole address, so any password is taken out. */
    public static IOException withoutLogin(Throwable failure) {
        return new IOException(
                LOGIN.matcher(causes(failure).map(Throwable::toString).collect(Collectors.joining(": ")))
                        .replaceAll(""));
    }

    /** The failure and its causes. A chain of causes may be a loop. */
    public static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES);
    }

    /** For adapters, which may use nothing of ours outside this package. */
    public static Throwable unwrap(Throwable failure) {
        return Causes.unwrap(failure);
    }
}
