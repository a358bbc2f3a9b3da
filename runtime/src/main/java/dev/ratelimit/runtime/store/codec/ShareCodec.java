package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes of a {@link ShareMessage}, which docs/internals/formats.md describes. */
public final class ShareCodec {
    private ShareCodec() {}

    public static byte[] encode(ShareMessage message) {
        Varints.Out out = new Varints.Out();
        if (message instanceof ShareMessage.Hello hello) {
            out.put(MessageKinds.SHARE_HELLO)
                    .put(hello.sentNanos())
                    .put(hello.viewId())
                    .put(hello.policies())
                    .put(hello.sinceNanos());
            put(out, hello.claim());
        } else if (message instanceof ShareMessage.HelloReply reply) {
            put(
                    out.put(MessageKinds.SHARE_HELLO_REPLY)
                            .put(reply.sentNanos())
                            .put(reply.agreed() ? 1 : 0),
                    reply.claim());
            putHolds(out.put(reply.recalls().allUntilNanos()), reply.recalls().holds());
            out.put(reply.others().size());
            reply.others().forEach(heard -> put(out.put(Integer.toUnsignedLong(heard.member())), heard.claim()));
        } else if (message instanceof ShareMessage.RecallRequest recall) {
            putHolds(out.put(MessageKinds.SHARE_RECALL).put(recall.id()), recall.holds());
        } else if (message instanceof ShareMessage.RecallReply reply) {
            out.put(MessageKinds.SHARE_RECALL_REPLY)
                    .put(reply.id())
                    .put(reply.uses().size());
            reply.uses().forEach(uses -> putUses(out, uses));
        }
        return out.toBytes();
    }

    /** Null for a message that is not about local shares, or that a later release has added. */
    public static @Nullable ShareMessage decode(byte[] bytes) {
        Varints.In in = new Varints.In(bytes);
        return switch ((int) in.next()) {
            case MessageKinds.SHARE_HELLO ->
                new ShareMessage.Hello(in.next(), in.next(), in.next(), in.next(), claim(in));
            case MessageKinds.SHARE_HELLO_REPLY ->
                new ShareMessage.HelloReply(
                        in.next(),
                        in.next() == 1,
                        claim(in),
                        new ShareMessage.Recalls(in.next(), holds(in)),
                        in.hasNext()
                                ? in.list(() -> new ShareMessage.HeardClaim((int) in.next(), claim(in)))
                                : List.of());
            case MessageKinds.SHARE_RECALL -> new ShareMessage.RecallRequest(in.next(), holds(in));
            case MessageKinds.SHARE_RECALL_REPLY -> new ShareMessage.RecallReply(in.next(), in.list(() -> uses(in)));
            default -> null;
        };
    }

    static void putUses(Varints.Out out, List<Op.Use> uses) {
        out.put(uses.size());
        uses.forEach(use -> out.put(use.atNanos()).put(use.tokens()));
    }

    static List<Op.Use> uses(Varints.In in) {
        return in.list(() -> new Op.Use(in.next(), in.next()));
    }

    private static void put(Varints.Out out, ShareMessage.Claim claim) {
        out.put(claim.parts()).put(claim.untilNanos()).put(claim.fewerParts()).put(claim.fewerUntilNanos());
    }

    private static ShareMessage.Claim claim(Varints.In in) {
        return new ShareMessage.Claim((int) in.next(), in.next(), (int) in.next(), in.next());
    }

    private static void putHolds(Varints.Out out, List<ShareMessage.Hold> holds) {
        out.put(holds.size());
        holds.forEach(hold -> out.put(hold.key().high()).put(hold.key().low()).put(hold.untilNanos()));
    }

    private static List<ShareMessage.Hold> holds(Varints.In in) {
        return in.list(() -> new ShareMessage.Hold(new BucketKey(in.next(), in.next()), in.next()));
    }
}
