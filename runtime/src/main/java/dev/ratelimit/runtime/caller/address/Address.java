package dev.ratelimit.runtime.caller.address;

import io.netty.util.NetUtil;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An IP address. IPv4 is held in its IPv6-mapped form, so both ways of writing it are one caller. */
public record Address(long high, long low) {

    static final int BITS = 128;
    static final int IPV4_OFFSET = 96;
    private static final int MAX_TEXT = 100;
    private static final long MAPPED = 0xFFFFL << 32;

    /** Reads a literal, with or without quotes, brackets, a zone or a port. Null if it is anything else. */
    public static @Nullable Address parse(String text) {
        if (text.length() > MAX_TEXT) {
            return null;
        }
        String host = text.strip();
        if (host.length() > 1 && host.startsWith("\"") && host.endsWith("\"")) {
            host = host.substring(1, host.length() - 1);
        }
        int colon = host.indexOf(':');
        if (host.startsWith("[")) {
            host = host.substring(1, Math.max(1, host.indexOf(']')));
        } else if (colon >= 0 && colon == host.lastIndexOf(':')) {
            host = host.substring(0, colon);
        }
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(host);
        if (bytes == null) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == Integer.BYTES
                ? new Address(0, MAPPED | Integer.toUnsignedLong(buffer.getInt()))
                : new Address(buffer.getLong(), buffer.getLong());
    }

    /** What a caller is known by: one IPv6 customer holds a whole prefix. */
    public Address grouped(int ipv6Prefix) {
        return isIpv4() ? this : masked(ipv6Prefix);
    }

    boolean isIpv4() {
        return high == 0 && (low >>> 32) == (MAPPED >>> 32);
    }

    Address masked(int bits) {
        return new Address(high & mask(bits), low & mask(bits - Long.SIZE));
    }

    private static long mask(int bits) {
        return bits <= 0 ? 0 : bits >= Long.SIZE ? -1 : -1L << (Long.SIZE - bits);
    }

    @Override
    public String toString() {
        return isIpv4()
                ? NetUtil.intToIpAddress((int) low)
                : NetUtil.bytesToIpAddress(
                        ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    }
}
