package dev.ratelimit.runtime.caller.address;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The addresses whose first {@code bits}, of 128, are those of {@code first}. */
public record AddressRange(Address first, int bits) {

    private static final Pattern CIDR = Pattern.compile("([^/]+)(?:/\\s*([0-9]{1,3}))?");

    /** @throws IllegalArgumentException with the cure */
    public static AddressRange parse(String text) {
        Matcher matcher = CIDR.matcher(text.strip());
        Address address = matcher.matches() ? Address.parse(matcher.group(1)) : null;
        if (address == null) {
            throw new IllegalArgumentException("'" + text
                    + "' is not an IP address or range. Write, for example, 10.0.0.0/8; names are not looked up");
        }
        int offset = address.isIpv4() && !text.contains("::") ? Address.IPV4_OFFSET : 0;
        int bits = matcher.group(2) == null ? Address.BITS : offset + Integer.parseInt(matcher.group(2));
        if (bits > Address.BITS) {
            throw new IllegalArgumentException(
                    "the prefix of '" + text + "' is too long. Use at most /" + (Address.BITS - offset));
        }
        return new AddressRange(address.masked(bits), bits);
    }

    public boolean contains(Address address) {
        return address.masked(bits).equals(first);
    }
}
