package dev.ratelimit.runtime.store;

/** When a node was last at the server, and how far from it it was. */
public record Presence(long seenNanos, long roundTripNanos) {}
