package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored and wire format, which docs/format.md describes. A reader ignores bytes after those that it knows, so a
 * later release may append; anything else needs a new version, which an older reader refuses.
 */
public final class Codec {

    private static final int VERSION = 1;

    private static final int TAKE = 1;
    private static final int READ = 2;
    private static final int GIVE_BACK = 3;
    private static final int DEBIT = 4;
    private static final int LEASE = 5;
    private static final int RAISE = 6;
    private static final int PAUSE = 7;
    private static final int RESET = 8;
    private static final int RECALL = 9;
    private static final int REFUND = 10;

    /** Follows a write whose raises are additions. The first release ignores it, and raises. */
    private static final int RAISES_ADD = 1;

    private Codec() {}

    public static byte[] encode(BucketState state) {
        return encode(state, false);
    }

    /** @param drained what {@link Write.Result#drained} said of this state */
    public static byte[] encode(BucketState state, boolean drained) {
        Varints.Out out = put(new Varints.Out().put(VERSION), state);
        return (drained ? out.put(1) : out).toBytes();
    }

    public static boolean decodeDrained(byte[] state) {
        Varints.In in = open(state);
        state(in);
        return in.hasNext() && in.next() == 1;
    }

    public static BucketState decodeState(byte[] bytes) {
        return state(open(bytes));
    }

    /** Reads no more of a state than its {@link BucketState#emptyAtNanos}. */
    public static long decodeEmptyAt(byte[] state) {
        Varints.In in = open(state);
        return in.next() + in.next();
    }

    public static byte[] encode(Write write) {
        Varints.Out out = new Varints.Out().put(VERSION);
        out.put(write.nowNanos())
                .put(write.stamp())
                .put(write.touch() ? 1 : 0)
                .put(write.limits().size());
        for (int i = 0; i < write.limits().size(); i++) {
            // Format 1 has one kind of limit.
            RateLimit limit = (RateLimit) write.limits().get(i);
            out.put(limit.count()).put(limit.periodNanos()).put(limit.burst()).put(limit.queue());
            out.put(longestWait(limit.maxWaitNanos()));
        }
        out.put(write.ops().size());
        boolean adds = false;
        for (Op op : write.ops()) {
            put(out, op);
            adds |= op instanceof Op.Add;
        }
        return (adds ? out.put(RAISES_ADD) : out).toBytes();
    }

    public static Write decodeWrite(byte[] bytes) {
        Varints.In in = open(bytes);
        long now = in.next();
        long stamp = in.next();
        boolean touch = in.next() == 1;
        List<Limit> limits = in.list(() -> new RateLimit(in.next(), in.next(), in.next(), in.next(), longestWait(in)));
        List<Op> ops = in.list(() -> op(in));
        if (in.hasNext() && in.next() == RAISES_ADD) {
            ops = ops.stream()
                    .map(op -> op instanceof Op.Raise raise ? new Op.Add(raise.floor()) : op)
                    .toList();
        }
        return new Write(Limits.of(limits), now, stamp, touch, ops);
    }

    /** Each key, then its write's length and bytes. */
    public static byte[] encode(Map<BucketKey, Write> writes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(64 * writes.size());
        writes.forEach((key, write) -> {
            byte[] bytes = encode(write);
            out.writeBytes(ByteBuffer.allocate(BucketKey.BYTES + Integer.BYTES)
                    .put(key.toBytes())
                    .putInt(bytes.length)
                    .array());
            out.writeBytes(bytes);
        });
        return out.toByteArray();
    }

    public static Map<BucketKey, Write> decodeWrites(byte[] bytes) {
        Map<BucketKey, Write> writes = new LinkedHashMap<>();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        while (in.hasRemaining()) {
            BucketKey key = new BucketKey(in.getLong(), in.getLong());
            byte[] write = new byte[in.getInt()];
            in.get(write);
            writes.put(key, decodeWrite(write));
        }
        return writes;
    }

    /** The nodes that share a server, by their ids. */
    public static byte[] encodeNodeList(Map<Long, NodeRecord> nodes) {
        Varints.Out out = new Varints.Out().put(VERSION).put(nodes.size());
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
        long version = in.next();
        if (version != VERSION) {
            throw new FormatException("Rate limit data has format " + version + ", which needs a newer release");
        }
        return in;
    }

    private static Varints.Out put(Varints.Out out, BucketState state) {
        out.put(state.atNanos())
                .put(state.emptyAtNanos() - state.atNanos())
                .put(state.levels().size());
        state.levels().forEach(level -> out.put(level.whole()).put(level.part()).put(level.unit()));
        History history = state.history();
        out.put(history.era())
                .put(history.givenBack())
                .put(history.pausedUntilNanos())
                .put(history.stamps().size());
        history.stamps().forEach(out::put);
        return out;
    }

    private static BucketState state(Varints.In in) {
        long at = in.next();
        long emptyAt = at + in.next();
        List<Level> levels = in.list(() -> new Level(in.next(), in.next(), in.next()));
        long era = in.next();
        long givenBack = in.next();
        long pausedUntil = in.next();
        return new BucketState(at, emptyAt, levels, new History(era, givenBack, in.list(in::next), pausedUntil));
    }

    private static void put(Varints.Out out, Op op) {
        if (op instanceof Op.Take take) {

            out.put(TAKE).put(take.cost()).put(longestWait(take.maxWaitNanos())).put(take.reservedPercent());
        } else if (op instanceof Op.GiveBack giveBack) {
            put(out.put(GIVE_BACK), giveBack.granted())
                    .put(giveBack.cost())
                    .put(giveBack.waitNanos())
                    .put(giveBack.tokens());
        } else if (op instanceof Op.Debit debit) {
            out.put(DEBIT).put(debit.tokens());
        } else if (op instanceof Op.Lease lease) {
            out.put(LEASE).put(lease.tokens()).put(lease.nanos());
        } else if (op instanceof Op.Raise raise) {
            put(out.put(RAISE), raise.floor());
        } else if (op instanceof Op.Add add) {
            put(out.put(RAISE), add.spent());
        } else if (op instanceof Op.Recall recall) {
            ShareCodec.putUses(out.put(RECALL).put(recall.untilNanos()), recall.uses());
        } else if (op instanceof Op.Refund refund) {
            out.put(REFUND).put(refund.atNanos()).put(refund.cost()).put(refund.tokens());
        } else if (op instanceof Op.Pause pause) {
            out.put(PAUSE).put(pause.untilNanos());
        } else {
            out.put(op instanceof Op.Reset ? RESET : READ);
        }
    }

    private static Op op(Varints.In in) {
        int kind = (int) in.next();
        return switch (kind) {
            case TAKE -> new Op.Take(in.next(), longestWait(in), (int) in.next());
            case READ -> new Op.Read();
            case GIVE_BACK -> new Op.GiveBack(state(in), in.next(), in.next(), in.next());
            case DEBIT -> new Op.Debit(in.next());
            case LEASE -> new Op.Lease(in.next(), in.next());
            case RAISE -> new Op.Raise(state(in));
            case PAUSE -> new Op.Pause(in.next());
            case RESET -> new Op.Reset();
            case RECALL -> new Op.Recall(in.next(), ShareCodec.uses(in));
            case REFUND -> new Op.Refund(in.next(), in.next(), in.next());
            default -> throw new FormatException("Rate limit step " + kind + " needs a newer release");
        };
    }

    /** The usual case, no longest wait, takes one byte. */
    private static long longestWait(long nanos) {
        return nanos == Limit.FOREVER ? 0 : nanos + 1;
    }

    private static long longestWait(Varints.In in) {
        long value = in.next();
        return value == 0 ? Limit.FOREVER : value - 1;
    }
}
