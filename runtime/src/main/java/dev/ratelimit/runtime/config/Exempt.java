package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.AddressRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The callers that skip a policy. */
public record Exempt(List<AddressRange> ranges, Set<String> roles) {

    private static final Pattern ROLE = Pattern.compile("(?i)role\\s*:\\s*(\\S.*)");

    static Exempt parse(List<String> entries) {
        List<AddressRange> ranges = new ArrayList<>();
        Set<String> roles = new HashSet<>();
        for (String entry : entries) {
            Matcher role = ROLE.matcher(entry);
            if (role.matches()) {
                roles.add(role.group(1));
            } else {
                ranges.add(AddressRange.parse(entry));
            }
        }
        return new Exempt(ranges, roles);
    }
}
