package dev.ratelimit.runtime.entry.websockets;

import io.vertx.core.http.WebSocketBase;

/**
 * Keeps a client from piling up messages behind a limited method. Quarkus hands a connection's messages over one at a time, and keeps the rest without a
 * bound. So the policy's queue never fills, however fast they come. Once a call has had to wait, this stops reading while many messages are outstanding.
 *
 * <p>Messages arrive on the event loop and end on any thread. The monitor guards the fields, and keeps pausing and resuming in order.
 */
final class Backlog {
    private static final int MOST = 100;

    private final WebSocketBase socket;
    private int outstanding;
    private boolean hasWaited;
    private boolean paused;

    Backlog(WebSocketBase socket) {
        this.socket = socket;
    }

    synchronized void callWaits() {
        hasWaited = true;
    }

    synchronized void arrived() {
        if (++outstanding > MOST && hasWaited && !paused) {
            paused = true;
            socket.pause();
        }
    }

    synchronized void ended() {
        if (--outstanding <= MOST / 2 && paused) {
            paused = false;
            socket.resume();
        }
    }
}
