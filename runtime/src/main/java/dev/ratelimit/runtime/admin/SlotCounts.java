package dev.ratelimit.runtime.admin;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Divides this node's totals into the slots of a {@link NodeHistory}. It is not safe for threads. */
final class SlotCounts {
    /** The totals of each policy when the slot was last updated. */
    private static final class Slot {
        Map<String, PolicyCalls> totals;
        int nodes;

        Slot(Map<String, PolicyCalls> totals) {
            this.totals = totals;
        }
    }

    private final Deque<Slot> slots = new ArrayDeque<>();
    private Map<String, PolicyCalls> totalsBefore = Map.of();
    private long lastSlot;

    void update(long slot, int nodes, Map<String, PolicyCalls> totals) {
        if (slots.isEmpty() || slot - lastSlot > NodeHistory.SLOTS) {
            totalsBefore = slots.isEmpty() ? Map.of() : slots.getLast().totals;
            slots.clear();
            slots.add(new Slot(totalsBefore));
            lastSlot = slot;
        }
        slots.getLast().totals = totals;
        // A slot in which this node did not run, as when its time jumped, has seen no nodes.
        for (; lastSlot < slot; lastSlot++) {
            slots.add(new Slot(totals));
            totalsBefore = slots.size() > NodeHistory.SLOTS ? slots.remove().totals : totalsBefore;
        }
        slots.getLast().nodes = Math.max(slots.getLast().nodes, nodes);
    }

    NodeHistory history(String host) {
        Map<String, NodeHistory.Calls> byPolicy = new HashMap<>();
        for (String policy :
                slots.isEmpty() ? Set.<String>of() : slots.getLast().totals.keySet()) {
            byPolicy.put(
                    policy,
                    new NodeHistory.Calls(growth(policy, PolicyCalls::admitted), growth(policy, PolicyCalls::refused)));
        }
        return new NodeHistory(
                host,
                lastSlot - slots.size() + 1,
                slots.stream().map(slot -> slot.nodes).toList(),
                byPolicy);
    }

    private List<Integer> growth(String policy, ToLongFunction<PolicyCalls> count) {
        List<Integer> growth = new ArrayList<>();
        long before = count.applyAsLong(totalsBefore.getOrDefault(policy, PolicyCalls.none(policy)));
        for (Slot slot : slots) {
            long total = count.applyAsLong(slot.totals.getOrDefault(policy, PolicyCalls.none(policy)));
            growth.add((int) Math.min(Integer.MAX_VALUE, total - before));
            before = total;
        }
        return growth;
    }
}
