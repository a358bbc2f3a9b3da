package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The stored and wire format, which docs/internals/formats.md describes. A reader ignores bytes after those that it
 * knows, so a later release may append; anything else needs a new version, which an older reader refuses. Everything is
 * written in the lowest version that can hold it.
 */
public final class Codec {

    private static final int FIRST_VERSION = 1;
    private static final int LATEST_VERSION = 2;

    private Codec() {}

    public static byte[] encode(BucketState state) {
        return encode(state, false);
    }

    /** @param drained what {@link Write.Result#drained} said of this state */
    public static byte[] encode(BucketState state, boolean drained) {
        boolean plain = !state.levels().isEmpty() && state.quotas().counts().isEmpty();
        Varints.Out out = StateCodec.putRates(new Varints.Out().put(plain ? FIRST_VERSION : LATEST_VERSION), state);
        boolean pausedByCode = state.history().pausedByCode();
        boolean hasExtras = ExtrasCodec.isNeeded(state);
        if (StateCodec.hasMoreThanRates(state) || pausedByCode || hasExtras) {
            StateCodec.putRest(out.put(drained ? 1 : 0), state);
            return (hasExtras ? ExtrasCodec.put(out.put(pausedByCode ? 1 : 0), state) : pausedByCode ? out.put(1) : out)
                    .toBytes();
        }
        return (drained ? out.put(1) : out).toBytes();
    }

    public static boolean decodeDrained(byte[] state) {
        Varints.In in = open(state);
        StateCodec.rates(in);
        return flag(in);
    }

    private static boolean flag(Varints.In in) {
        return in.hasNext() && in.next() == 1;
    }

    public static BucketState decodeState(byte[] bytes) {
        Varints.In in = open(bytes);
        BucketState rates = StateCodec.rates(in);
        flag(in);
        BucketState state = in.hasNext() ? StateCodec.withRest(rates, in) : rates;
        History history = state.history();
        state = flag(in) ? state.with(history.pausedUntil(history.pausedUntilNanos(), true)) : state;
        return in.hasNext() ? ExtrasCodec.read(state, in) : state;
    }

    /** Reads no more of a state than its {@link BucketState#emptyAtNanos}. */
    public static long decodeEmptyAt(byte[] state) {
        Varints.In in = open(state);
        return in.next() + in.next();
    }

    public static byte[] encode(Write write) {
        int version = WriteCodec.version(write);
        return WriteCodec.put(new Varints.Out().put(version), write, version).toBytes();
    }

    public static Write decodeWrite(byte[] bytes) {
        Varints.In in = new Varints.In(bytes);
        return WriteCodec.write(in, version(in));
    }

    public static byte[] encode(Map<BucketKey, Write> writes) {
        return encodeBatch(writes, Codec::encode);
    }

    public static Map<BucketKey, Write> decodeWrites(byte[] bytes) {
        return decodeBatch(bytes, Codec::decodeWrite);
    }

    /** Each key, then its value's length and bytes. */
    public static <T> byte[] encodeBatch(Map<BucketKey, T> values, Function<T, byte[]> encoder) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(64 * values.size());
        values.forEach((key, value) -> {
            byte[] bytes = encoder.apply(value);
            out.writeBytes(ByteBuffer.allocate(BucketKey.BYTES + Integer.BYTES)
                    .put(key.toBytes())
                    .putInt(bytes.length)
                    .array());
            out.writeBytes(bytes);
        });
        return out.toByteArray();
    }

    public static <T> Map<BucketKey, T> decodeBatch(byte[] bytes, Function<byte[], T> decoder) {
        Map<BucketKey, T> values = new LinkedHashMap<>();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        while (in.hasRemaining()) {
            BucketKey key = new BucketKey(in.getLong(), in.getLong());
            byte[] value = new byte[in.getInt()];
            in.get(value);
            values.put(key, decoder.apply(value));
        }
        return values;
    }

    /** The nodes that share a server, by their ids. */
    public static byte[] encodeNodeList(Map<Long, NodeRecord> nodes) {
        Varints.Out out = new Varints.Out().put(FIRST_VERSION).put(nodes.size());
        nodes.forEach((id, node) -> out.put(id).put(node.seenNanos()).put(node.roundTripNanos()));
        return out.toBytes();
    }

    public static Map<Long, NodeRecord> decodeNodeList(byte[] bytes) {
        Varints.In in = open(bytes);
        Map<Long, NodeRecord> nodes = new HashMap<>();
        for (long left = in.next(); left > 0; left--) {
            nodes.put(in.next(), new NodeRecord(in.next(), in.next()));
        }
        return nodes;
    }

    private static Varints.In open(byte[] bytes) {
        Varints.In in = new Varints.In(bytes);
        version(in);
        return in;
    }

    private static long version(Varints.In in) {
        long version = in.next();
        if (version < FIRST_VERSION || version > LATEST_VERSION) {
            throw new FormatException("Rate limit data has format " + version + ", which needs a newer release");
        }
        return version;
    }
}
