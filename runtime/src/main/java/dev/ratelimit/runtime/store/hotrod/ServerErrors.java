package dev.ratelimit.runtime.store.hotrod;

import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells the client's exceptions apart. Hot Rod carries a server's error only as text, in which its code is stable. */
final class ServerErrors {
    private static final String NO_TRANSPORT = "ISPN000343";
    private static final String CACHE_NOT_READY = "ISPN005066";
    private static final String PERMISSION_MISSING = "ISPN000287";
    private static final String LOGIN_MISSING = "ISPN006017";
    private static final String LOGIN_WRONG = "ISPN006024";
    private static final int MOST_CAUSES = 20;

    private ServerErrors() {}

    static boolean isNotClustered(Throwable failure) {
        return causes(failure).anyMatch(cause -> hasCode(cause, NO_TRANSPORT));
    }

    static boolean isCacheNotReady(Throwable failure) {
        return causes(failure).anyMatch(cause -> hasCode(cause, CACHE_NOT_READY));
    }

    /** What to tell an operator, if the failure is one of security settings, which seldom ends by itself. */
    static Optional<String> securityProblem(Throwable failure) {
        if (causes(failure).anyMatch(CertificateException.class::isInstance)) {
            return Optional.of(
                    "The server's certificate is not trusted. Check the client's trust-store and sni-host-name");
        }
        if (causes(failure).anyMatch(cause -> hasCode(cause, LOGIN_MISSING) || hasCode(cause, LOGIN_WRONG))) {
            return Optional.of("The server refuses the login. Check the client's username and password");
        }
        if (causes(failure).anyMatch(cause -> hasCode(cause, PERMISSION_MISSING))) {
            return Optional.of(
                    "The user lacks a permission. It needs the role 'application', or 'deployer' to create the caches");
        }
        return Optional.empty();
    }

    /** The client wraps what went wrong on a connection in an exception that says only that it was closed. */
    static Throwable rootCause(Throwable failure) {
        return causes(failure).reduce(failure, (outer, inner) -> inner);
    }

    private static boolean hasCode(Throwable cause, String code) {
        return String.valueOf(cause.getMessage()).contains(code);
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES);
    }
}
