package dev.ratelimit.runtime.store.remote;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.runtime.store.Causes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way to a {@link RemoteServer}. A client may log an error for every operation that finds no server. So after one such, every
 * operation fails at once, until {@link #connect} has worked again. One thread connects, and any may do the rest.
 */
final class Connection {

    final RemoteServer server;
    private volatile boolean connected;
    private volatile @Nullable String whyNoWrites;

    Connection(RemoteServer server) {
        this.server = server;
    }

    /** Blocks. */
    void connect() {
        server.connect();
        whyNoWrites = null;
        connected = true;
    }

    void disconnect() {
        connected = false;
    }

    String whyDisconnected() {
        return Objects.requireNonNullElse(whyNoWrites, "this node cannot reach it");
    }

    boolean isConnected() {
        return connected;
    }

    <T extends @Nullable Object> CompletableFuture<T> call(Function<RemoteServer, CompletableFuture<T>> operation) {
        if (!connected) {
            return failedFuture(new IOException("the server is out of reach"));
        }
        return completedFuture(server).thenCompose(operation).whenComplete((result, failure) -> {
            if (failure != null
                    && Causes.unwrap(failure) instanceof ServerException
                    && !ServerException.is(ServerException.Kind.NOT_READY, failure)) {
                if (ServerException.is(ServerException.Kind.NO_WRITES, failure)) {
                    whyNoWrites = Causes.unwrap(failure).getMessage();
                }
                disconnect();
            }
        });
    }

    /** Blocks for an entry that is no bucket. Like {@link #update}, it fails with a {@link CompletionException}. */
    RemoteServer.@Nullable Entry read(String name, Duration patience) {
        return this.<RemoteServer.@Nullable Entry>await(
                server -> server.read(RemoteServer.Space.GLOBAL, keyOf(name)), patience);
    }

    /**
     * Changes such an entry by compare-and-set, and starts over if another node was quicker.
     *
     * @param change gets the stored value, or null if there is none, and answers null to leave it as it is
     */
    void update(
            String name, Duration lifespan, Duration patience, Function<byte @Nullable [], byte @Nullable []> change) {
        long deadline = System.nanoTime() + patience.toNanos();
        do {
            RemoteServer.Entry read = read(name, patience);
            byte[] next = change.apply(read == null ? null : read.value());
            if (next == null
                    || await(
                            server -> server.replace(RemoteServer.Space.GLOBAL, keyOf(name), read, next, lifespan),
                            patience)) {
                return;
            }
        } while (System.nanoTime() - deadline < 0);
        throw new CompletionException(new TimeoutException("other nodes keep changing the entry " + name));
    }

    private <T extends @Nullable Object> T await(
            Function<RemoteServer, CompletableFuture<T>> operation, Duration patience) {
        return call(operation)
                .thenApply(answer -> answer)
                .orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private static byte[] keyOf(String name) {
        return name.getBytes(StandardCharsets.US_ASCII);
    }
}
