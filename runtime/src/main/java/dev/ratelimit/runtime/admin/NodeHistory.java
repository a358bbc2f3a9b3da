package dev.ratelimit.runtime.admin;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What one node has decided in each slot of the last hour. The lists start at {@code firstSlot}, and end with the slot that is running.
 *
 * @param firstSlot in the nodes' common time
 * @param nodes the most nodes that it has seen at once in each slot
 * @param byPolicy only the policies that have had calls
 */
record NodeHistory(String host, long firstSlot, List<Integer> nodes, Map<String, Calls> byPolicy) {
    static final long SLOT_NANOS = TimeUnit.SECONDS.toNanos(15);
    static final int SLOTS = 240;

    record Calls(List<Integer> admitted, List<Integer> refused) {}

    long lastSlot() {
        return firstSlot + nodes.size() - 1;
    }
}
