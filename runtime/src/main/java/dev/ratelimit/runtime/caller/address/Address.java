package dev.ratelimit.runtime.caller.address;

import io.netty.util.NetUtil;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An IP address as 128 bits. IPv4 is held IPv4-mapped, so {@code ::ffff:1.2.3.4} equals {@code 1.2.3.4}. */
public record Address(long high, long low) {

    static final int BITS = 128;

    /** Room for the longest literal with quotes, brackets, a zone and a port. */
    private static final int MAX_TEXT_LENGTH = 128;

    private static final long IPV4_MARK = 0xFFFF;

    /** A port number, or the obfuscated port of RFC 7239. */
    private static final Pattern PORT = Pattern.compile("[0-9]{1,5}|_[\\w.-]+");

    /** Reads a literal, which may have quotes, brackets, a zone and a port. Returns null for anything else. */
    public static @Nullable Address parse(String text) {
        if (text.length() > MAX_TEXT_LENGTH) {
            return null;
        }
        String node = text.strip();
        if (node.length() > 1 && node.startsWith("\"") && node.endsWith("\"")) {
            node = node.substring(1, node.length() - 1);
        }
        Address address = literal(node);
        if (address != null) {
            return address;
        }
        int colon = node.lastIndexOf(':');
        boolean hasPort = colon > 0 && PORT.matcher(node.substring(colon + 1)).matches();
        return hasPort ? literal(node.substring(0, colon)) : null;
    }

    /** Reads a literal that has no port. */
    static @Nullable Address literal(String text) {
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(text);
        if (bytes == null) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == Integer.BYTES
                ? new Address(0, (IPV4_MARK << Integer.SIZE) | Integer.toUnsignedLong(buffer.getInt()))
                : new Address(buffer.getLong(), buffer.getLong());
    }

    /** The caller that this address stands for: its network if it is IPv6, and itself if it is IPv4. */
    public Address grouped(int ipv6Prefix) {
        return isIpv4() ? this : masked(ipv6Prefix);
    }

    boolean isIpv4() {
        return high == 0 && (low >>> Integer.SIZE) == IPV4_MARK;
    }

    /** Keeps that many leading bits of the 128. */
    Address masked(int bits) {
        return new Address(high & leadingOnes(bits), low & leadingOnes(bits - Long.SIZE));
    }

    private static long leadingOnes(int count) {
        return count <= 0 ? 0 : -1L << Math.max(0, Long.SIZE - count);
    }

    @Override
    public String toString() {
        return isIpv4()
                ? NetUtil.intToIpAddress((int) low)
                : NetUtil.bytesToIpAddress(ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(high)
                        .putLong(low)
                        .array());
    }
}
