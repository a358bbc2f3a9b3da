package dev.ratelimit.runtime.entry.websockets;

import io.vertx.core.http.WebSocketBase;

/**
 * Decides when the server reads no messages from a connection. There are two reasons to stop.
 *
 * <p>Quarkus drops the messages for a method that takes a {@code Multi} until that has subscribed, and a limited call may have to wait
 * before that. And Quarkus hands other messages over one at a time, and keeps the rest without a bound, so a policy's queue never fills,
 * however fast they come. Once a call has had to wait, reading therefore also stops while many messages are outstanding.
 *
 * <p>Messages arrive on the event loop and end on any thread. The monitor guards the fields, and keeps pausing and resuming in order.
 */
final class Backlog {

    private static final int MOST = 100;

    private final WebSocketBase socket;
    private int missingSubscribers;
    private int outstanding;
    private boolean hasWaited;
    private boolean full;
    private boolean paused;

    /** @param subscribers the endpoint's methods that take a {@code Multi} */
    Backlog(WebSocketBase socket, int subscribers) {
        this.socket = socket;
        this.missingSubscribers = subscribers;
        update();
    }

    /** So many methods have subscribed, or never will. */
    synchronized void subscribed(int methods) {
        missingSubscribers = Math.max(0, missingSubscribers - methods);
        update();
    }

    synchronized void callWaits() {
        hasWaited = true;
    }

    synchronized void arrived() {
        full |= ++outstanding > MOST && hasWaited;
        update();
    }

    synchronized void ended() {
        full &= --outstanding > MOST / 2;
        update();
    }

    private synchronized void update() {
        if (paused != (full || missingSubscribers > 0)) {
            paused = !paused;
            if (paused) {
                socket.pause();
            } else {
                socket.resume();
            }
        }
    }
}
