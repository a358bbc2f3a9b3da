package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.runtime.store.remote.ServerException;
import dev.ratelimit.runtime.store.remote.ServerException.Kind;
import java.io.IOException;

/** Tells the client's failures apart. Redis names an error by a word in capitals, which the client may wrap in a text of its own. */
final class RedisErrors {
    private RedisErrors() {}

    static ServerException translate(Throwable failure) {
        IOException cause = ServerException.withoutLogin(failure);
        String text = String.valueOf(cause.getMessage());
        if (text.contains("WRONGPASS") || text.contains("NOAUTH")) {
            return new ServerException(
                    Kind.SECURITY, "The server refuses the login. Check the client's user and password", cause);
        }
        if (text.contains("SSLHandshakeException")) {
            return new ServerException(
                    Kind.SECURITY, "The TLS handshake fails. Check the client's trust store and host name", cause);
        }
        if (text.contains("NOPERM") || text.contains("The user executing the script")) {
            return new ServerException(
                    Kind.SECURITY,
                    "The user lacks a permission. It needs EVAL, GET, SET, DEL, SCAN, TIME and INFO on rate-limit:*",
                    cause);
        }
        if (text.contains("OOM ")) {
            return new ServerException(Kind.NO_WRITES, "The server is full. Raise its maxmemory", cause);
        }
        if (text.contains("READONLY")) {
            return new ServerException(
                    Kind.NO_WRITES, "The server is read-only. Point the client at the master", cause);
        }
        return new ServerException(Kind.UNREACHABLE, text, cause);
    }
}
