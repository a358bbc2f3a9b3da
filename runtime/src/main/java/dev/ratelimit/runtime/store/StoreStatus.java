package dev.ratelimit.runtime.store;

/**
 * What metrics and health report about a store.
 *
 * @param nodes those that this node can reach now, itself included
 * @param keys the per-key buckets held on this node, copies included, or else on the server
 * @param evictions the per-key buckets dropped there for want of room
 * @param failing whether calls for some or all buckets are being decided without the store
 * @param failures the writes that have failed or timed out
 */
public record StoreStatus(int nodes, long keys, long evictions, boolean failing, long failures) {}
