package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
            putGroups(put(out, hello.claim()), hello.claim());
        } else if (message instanceof ShareMessage.HelloReply reply) {
            put(
                    out.put(MessageKinds.SHARE_HELLO_REPLY)
                            .put(reply.sentNanos())
                            .put(reply.agreed() ? 1 : 0),
                    reply.claim());
            putHolds(out.put(reply.recalls().allUntilNanos()), reply.recalls().holds());
            putGroups(out, reply.claim());
            out.put(reply.others().size());
            for (ShareMessage.HeardClaim heard : reply.others()) {
                putGroups(put(out.put(Integer.toUnsignedLong(heard.member())), heard.claim()), heard.claim());
            }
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
                new ShareMessage.Hello(in.next(), in.next(), in.next(), in.next(), withGroups(claim(in), in));
            case MessageKinds.SHARE_HELLO_REPLY -> helloReply(in);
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

    private static ShareMessage helloReply(Varints.In in) {
        long sent = in.next();
        boolean agreed = in.next() == 1;
        ShareMessage.Claim claim = claim(in);
        ShareMessage.Recalls recalls = new ShareMessage.Recalls(in.next(), holds(in));
        return new ShareMessage.HelloReply(
                sent,
                agreed,
                withGroups(claim, in),
                recalls,
                in.hasNext()
                        ? in.list(() -> new ShareMessage.HeardClaim((int) in.next(), withGroups(claim(in), in)))
                        : List.of());
    }

    private static void putGroups(Varints.Out out, ShareMessage.Claim claim) {
        out.put(claim.untilByGroup().size());
        claim.untilByGroup().forEach((group, until) -> out.put(group).put(until));
    }

    private static ShareMessage.Claim withGroups(ShareMessage.Claim claim, Varints.In in) {
        Map<Integer, Long> groups = new HashMap<>();
        for (long left = in.hasNext() ? in.next() : 0; left > 0; left--) {
            groups.put((int) in.next(), in.next());
        }
        return claim.on(groups);
    }

    private static Varints.Out put(Varints.Out out, ShareMessage.Claim claim) {
        return out.put(claim.parts())
                .put(claim.untilNanos())
                .put(claim.fewerParts())
                .put(claim.fewerUntilNanos());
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
