package dev.ratelimit.runtime.devui;

/** Who calls in the simulator. */
public enum Actor {
    A,
    B,
    ATTACKER
}
