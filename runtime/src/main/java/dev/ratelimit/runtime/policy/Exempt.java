package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.caller.address.AddressRange;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The callers that skip a policy. */
public record Exempt(List<AddressRange> ranges, Set<String> roles) {

    public Exempt {
        ranges = List.copyOf(ranges);
        roles = Collections.unmodifiableSet(new TreeSet<>(roles));
    }
}
