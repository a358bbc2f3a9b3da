package dev.ratelimit.runtime.caller.address;

import io.netty.util.NetUtil;
import io.smallrye.common.net.Inet;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An IP address as 128 bits. IPv4 is held IPv4-mapped, so {@code ::ffff:1.2.3.4} equals {@code 1.2.3.4}. */
public record Address(long high, long low) {

    static final int BITS = 128;

    /** Room for the longest literal with quotes, brackets, a zone and a port. */
    private static final int MAX_TEXT_LENGTH = 128;

    private static final long IPV4_MARK = 0xFFFF;

    /** RFC 6052 and RFC 8215: the prefixes under which a translator shows an IPv4 client. */
    private static final long NAT64 = 0x0064_ff9b_0000_0000L;

    private static final long LOCAL_NAT64 = 0x0064_ff9b_0001L;

    /** RFC 2765's older form of the same. */
    private static final long TRANSLATED_MARK = 0xFFFF_0000L;

    /** It names an interface of another machine, so it is not looked up. */
    private static final Pattern ZONE = Pattern.compile("(?<=:[^%]{0,40})%[^]]*");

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
        InetAddress parsed =
                Inet.parseInetAddress(text.contains("%") ? ZONE.matcher(text).replaceFirst("") : text);
        if (parsed == null) {
            return null;
        }
        byte[] bytes = parsed.getAddress();
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == Integer.BYTES
                ? new Address(0, (IPV4_MARK << Integer.SIZE) | Integer.toUnsignedLong(buffer.getInt()))
                : new Address(buffer.getLong(), buffer.getLong());
    }

    /** The caller that this address stands for: its network if it is IPv6, and itself if it is IPv4. */
    public Address grouped(int ipv6Prefix) {
        Address client = untranslated();
        return client.isIpv4() ? client : masked(ipv6Prefix);
    }

    /** The IPv4 address that this one carries in its last 32 bits, or else itself. A proxy is never trusted by that. */
    public Address untranslated() {
        long middle = low >>> Integer.SIZE;
        boolean carries = high == 0
                ? middle == TRANSLATED_MARK || (middle == 0 && low >>> 24 != 0)
                : middle == 0 && (high == NAT64 || (high >>> 16 == LOCAL_NAT64 && low != 0));
        return carries ? new Address(0, (IPV4_MARK << Integer.SIZE) | Integer.toUnsignedLong((int) low)) : this;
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
