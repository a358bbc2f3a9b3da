package dev.ratelimit.runtime.store.postgres;

import dev.ratelimit.runtime.store.remote.ServerException;
import dev.ratelimit.runtime.store.remote.ServerException.Kind;
import java.io.IOException;
import java.sql.SQLException;
import javax.net.ssl.SSLException;

/** Tells the driver's failures apart, by the SQLSTATE codes in PostgreSQL's manual. */
final class PostgresErrors {
    private PostgresErrors() {}

    static ServerException translate(SQLException failure) {
        IOException cause = ServerException.withoutLogin(failure);
        if (ServerException.causes(failure)
                .anyMatch(each -> each instanceof SSLException && !(each.getCause() instanceof IOException))) {
            return new ServerException(
                    Kind.SECURITY,
                    "The TLS handshake fails. Check sslmode and sslrootcert in the datasource's URL",
                    cause);
        }
        return switch (String.valueOf(failure.getSQLState())) {
            case "28000", "28P01" ->
                new ServerException(
                        Kind.SECURITY,
                        "The server refuses the login. Check the datasource's username and password",
                        cause);
            case "42501" ->
                new ServerException(
                        Kind.SECURITY,
                        "The user lacks a permission. It needs SELECT, INSERT, UPDATE and DELETE on rate_limit_bucket",
                        cause);
            case "25006" ->
                new ServerException(
                        Kind.NO_WRITES, "The server is read-only. Point the datasource at the primary", cause);
            case "53100" -> new ServerException(Kind.NO_WRITES, "The server's disk is full", cause);
            default -> new ServerException(Kind.UNREACHABLE, String.valueOf(cause.getMessage()), cause);
        };
    }
}
