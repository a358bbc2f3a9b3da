package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.caller.address.AddressRange;
import java.util.List;
import java.util.Set;

/** The callers that skip a policy. */
public record Exempt(List<AddressRange> ranges, Set<String> roles) {}
