package dev.ratelimit.runtime.store.hotrod;

import static dev.ratelimit.runtime.store.remote.ServerException.causes;

import dev.ratelimit.runtime.store.remote.ServerException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.infinispan.client.hotrod.exceptions.TransportException;

/** Tells the client's exceptions apart. Hot Rod carries a server's error only as text, in which its code is stable. */
final class ServerErrors {
    private static final String NO_TRANSPORT = "ISPN000343";
    private static final String CACHE_NOT_READY = "ISPN005066";
    private static final String PERMISSION_MISSING = "ISPN000287";
    private static final String LOGIN_MISSING = "ISPN006017";
    private static final String LOGIN_WRONG = "ISPN006024";

    private ServerErrors() {}

    static boolean isNotClustered(Throwable failure) {
        return causes(failure).anyMatch(cause -> hasCode(cause, NO_TRANSPORT));
    }

    static RuntimeException translate(Throwable thrown) {
        Throwable failure = ServerException.unwrap(thrown);
        Optional<String> advice = securityProblem(failure);
        if (advice.isPresent()) {
            // The client wraps what went wrong on a connection in an exception that says only that it was closed.
            return new ServerException(
                    ServerException.Kind.SECURITY,
                    advice.get(),
                    causes(failure).reduce(failure, (outer, inner) -> inner));
        }
        if (causes(failure).anyMatch(cause -> hasCode(cause, CACHE_NOT_READY))) {
            return new ServerException(ServerException.Kind.NOT_READY, failure.toString(), failure);
        }
        return failure instanceof TransportException
                ? new ServerException(ServerException.Kind.UNREACHABLE, failure.toString(), failure)
                : new CompletionException(failure);
    }

    private static Optional<String> securityProblem(Throwable failure) {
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

    private static boolean hasCode(Throwable cause, String code) {
        return String.valueOf(cause.getMessage()).contains(code);
    }
}
