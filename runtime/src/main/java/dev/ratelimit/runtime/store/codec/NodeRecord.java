package dev.ratelimit.runtime.store.codec;

/** When a node was last at the server, and how far from it it was. */
public record NodeRecord(long seenNanos, long roundTripNanos) {}
