package dev.ratelimit.runtime.limiter.fair;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntSupplier;

/**
 * Fair use for each policy that has it, and what the nodes tell each other of their regulars. That is how a restarted node knows them at once,
 * and how a caller who moves to another node stays a regular. Any thread may use it.
 */
public final class FairPolicies {
    /** How often {@link #post} is to be called. */
    public static final Duration POST_EVERY = Duration.ofSeconds(10);

    private static final int MAX_REGULARS_SENT = 5000;
    private static final byte VERSION = 1;

    /** By the key of the policy's global bucket. */
    private final Map<BucketKey, FairUse> byPolicy = new ConcurrentHashMap<>();

    private final Function<BucketKey, FairUse> create;
    /** Working it out takes too long for a network thread. */
    private volatile byte[] lastPosted = {};

    public FairPolicies(Clock clock, Timer timer, IntSupplier nodes, long maxKeys) {
        this.create =
                key -> new FairUse(clock, timer, nodes, maxKeys, clock.nanos() * 0x9E3779B97F4A7C15L + key.high());
    }

    public FairUse of(BucketKey globalKey) {
        FairUse known = byPolicy.get(globalKey);
        return known != null ? known : byPolicy.computeIfAbsent(globalKey, create);
    }

    public void clear() {
        byPolicy.clear();
    }

    /** Returns when this node has heard what the others know, or after about a second. */
    public void subscribe(Board board) {
        board.subscribe(Board.Topic.REGULARS, () -> lastPosted, (node, regulars) -> mergeRegulars(regulars));
        board.read(Board.Topic.REGULARS);
    }

    public void post(Board board) {
        board.post(Board.Topic.REGULARS, () -> {
            lastPosted = encodeRegulars();
            return lastPosted;
        });
    }

    /** The message that docs/internals/formats.md describes; empty if there is nothing to tell. */
    public byte[] encodeRegulars() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(VERSION);
        byPolicy.forEach((policy, fairUse) -> {
            Map<BucketKey, Double> rates = fairUse.usualRates(MAX_REGULARS_SENT);
            if (rates != null) {
                ByteBuffer part = ByteBuffer.allocate((rates.size() + 1) * (BucketKey.BYTES + Float.BYTES));
                part.put(policy.toBytes()).putInt(rates.size());
                rates.forEach((caller, rate) -> part.put(caller.toBytes()).putFloat(rate.floatValue()));
                out.writeBytes(part.array());
            }
        });
        return out.size() == 1 ? new byte[0] : out.toByteArray();
    }

    /** Ignores a version that it does not know. */
    public void mergeRegulars(byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message);
        if (!in.hasRemaining() || in.get() != VERSION) {
            return;
        }
        while (in.hasRemaining()) {
            BucketKey policy = new BucketKey(in.getLong(), in.getLong());
            Map<BucketKey, Double> rates = new HashMap<>();
            for (int left = in.getInt(); left > 0; left--) {
                rates.put(new BucketKey(in.getLong(), in.getLong()), (double) in.getFloat());
            }
            of(policy).heard(rates);
        }
    }
}
