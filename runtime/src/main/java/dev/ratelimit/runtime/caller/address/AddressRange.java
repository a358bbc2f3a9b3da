package dev.ratelimit.runtime.caller.address;

/**
 * A CIDR range, or one address. It holds one family only: {@code ::/0} contains no IPv4 address.
 *
 * @param network the range's first address
 * @param bits leading bits that count, out of 128 for both families
 */
public record AddressRange(Address network, int bits) {

    private static final int IPV4_BITS = 32;

    public AddressRange {
        network = network.masked(bits);
    }

    /**
     * Reads {@code 10.0.0.0/8}, {@code 2001:db8::/32} or one address.
     *
     * @throws IllegalArgumentException with a message that says how to fix the text
     */
    public static AddressRange parse(String text) {
        int slash = text.indexOf('/');
        String literal = (slash < 0 ? text : text.substring(0, slash)).strip();
        Address address = Address.literal(literal);
        if (address == null) {
            throw new IllegalArgumentException("This is not an address or a range. Write one like 10.1.2.3, 10.0.0.0/8"
                    + " or 2001:db8::/32, with no host name, port or wildcard.");
        }
        int width = literal.contains(":") ? Address.BITS : IPV4_BITS;
        String prefix =
                slash < 0 ? String.valueOf(width) : text.substring(slash + 1).strip();
        if (!prefix.matches("[0-9]{1,3}") || Integer.parseInt(prefix) > width) {
            throw new IllegalArgumentException("After the slash, write a prefix length from 0 to " + width + ".");
        }
        return new AddressRange(address, Address.BITS - width + Integer.parseInt(prefix));
    }

    public boolean contains(Address address) {
        return address.isIpv4() == network.isIpv4() && address.masked(bits).equals(network);
    }
}
