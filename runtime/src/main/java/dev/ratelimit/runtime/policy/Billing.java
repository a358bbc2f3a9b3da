package dev.ratelimit.runtime.policy;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a policy does with its calendar quotas besides counting.
 *
 * @param renewsFrom the claim that has the caller's renewal date; null for none
 * @param notifyAt percentages, in rising order
 * @param refundOn HTTP statuses
 */
public record Billing(@Nullable String renewsFrom, List<Integer> notifyAt, Set<Integer> refundOn) {
    public static final Billing NONE = new Billing(null, List.of(), Set.of());
}
