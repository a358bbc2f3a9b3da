package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.limiter.Ticket;

/** Is told of each decision, on whichever thread made it. It must be quick. */
public interface Watcher {

    Watcher NONE = new Watcher() {};

    default void admitted(Guard guard, Ticket ticket) {}

    /** Shadow refusals too. */
    default void refused(Denial denial) {}
}
