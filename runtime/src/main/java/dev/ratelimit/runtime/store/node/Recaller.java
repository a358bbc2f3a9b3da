package dev.ratelimit.runtime.store.node;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareBucket;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.codec.ShareCodec;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import dev.ratelimit.runtime.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes shares back from every node that may hold them, and collects their uses. One batch of recalls is in flight at a
 * time, and those that arrive meanwhile go in the next. A batch is sent again until it is answered, or for at most the
 * patience. A node that has not answered by then, or has fallen silent, is taken to have spent its whole share.
 *
 * <p>The monitor guards the queue and the batch in flight. Futures are completed outside it.
 */
final class Recaller {
    private static final int MAX_BATCH = 512;
    private static final long NO_BATCH = 0;
    private static final long RESEND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What a node that does not answer is taken to have spent is divided into so many uses. */
    private static final int ASSUMED_USES = 16;

    private static final class Request extends CompletableFuture<List<Op.Use>> {
        final ShareMessage.Hold hold;
        final int group;
        final ShareTerms terms;
        final Limits limits;
        final long heldUntilNanos;
        final List<Op.Use> uses = new ArrayList<>();

        Request(ShareMessage.Hold hold, Write write, long heldUntilNanos) {
            this.hold = hold;
            this.limits = write.limits();
            this.terms = requireNonNull(limits.withShares().shareTerms());
            this.group = BucketRef.shareGroup(hold.key(), write.quotaGroup());
            this.heldUntilNanos = heldUntilNanos;
        }
    }

    /** @param missing the holders whose records will not come */
    @SuppressWarnings("ArrayRecordComponent")
    private record Batch(
            long id,
            long sentNanos,
            List<Request> requests,
            byte[] message,
            Set<Object> awaited,
            List<ShareAgreement.Holder> missing) {}

    private final ArrayDeque<Request> waiting = new ArrayDeque<>();
    private final LongAdder recalls = new LongAdder();
    private final Peers peers;
    private final ShareAgreement agreement;
    private final ShareRecords records;
    private final Clock clock;
    private final long patienceNanos;
    private @Nullable Batch inFlight;
    private long lastId;
    private long resendNanos;

    Recaller(Peers peers, ShareAgreement agreement, ShareRecords records, Clock clock, long patienceNanos) {
        this.peers = peers;
        this.agreement = agreement;
        this.records = records;
        this.clock = clock;
        this.patienceNanos = patienceNanos;
    }

    /**
     * Answers with all nodes' uses, oldest first. It never fails.
     *
     * @param heldUntilNanos the end of this node's last recall of the bucket, before which nothing more has been used
     */
    CompletableFuture<List<Op.Use>> recall(ShareMessage.Hold hold, Write write, long heldUntilNanos) {
        Request request = new Request(hold, write, heldUntilNanos);
        recalls.increment();
        synchronized (this) {
            waiting.add(request);
        }
        advance();
        return request;
    }

    /** Tells every member of a recall, also those that hold no shares now, and waits for none. */
    void announce(ShareMessage.Hold hold) {
        ShareMessage.RecallRequest recall = new ShareMessage.RecallRequest(NO_BATCH, List.of(hold));
        answer(recall);
        for (Object member : peers.view().members()) {
            if (!member.equals(peers.self())) {
                peers.send(member, ShareCodec.encode(recall));
            }
        }
    }

    ShareMessage.RecallReply answer(ShareMessage.RecallRequest recall) {
        long now = clock.nanos();
        return new ShareMessage.RecallReply(
                recall.id(),
                recall.holds().stream().map(hold -> records.recall(hold, now)).toList());
    }

    void answered(Object member, ShareMessage.RecallReply reply) {
        synchronized (this) {
            if (inFlight != null && inFlight.id == reply.id()) {
                collect(inFlight, member, reply);
            }
        }
        advance();
    }

    void tick(long nowNanos) {
        synchronized (this) {
            Batch batch = inFlight;
            if (batch != null) {
                boolean overdue = nowNanos - batch.sentNanos > patienceNanos;
                batch.awaited.removeIf(
                        member -> (overdue || !peers.view().members().contains(member) || peers.isSilent(member))
                                && giveUp(batch, member));
                if (nowNanos > resendNanos) {
                    resendNanos = nowNanos + RESEND_NANOS;
                    batch.awaited.forEach(member -> peers.send(member, batch.message));
                }
            }
        }
        advance();
    }

    long recalls() {
        return recalls.sum();
    }

    /** Finishes the batch in flight if nobody is awaited, and sends the next. */
    private void advance() {
        while (true) {
            Batch done;
            synchronized (this) {
                done = inFlight;
                if (done == null ? waiting.isEmpty() : !done.awaited.isEmpty()) {
                    return;
                }
                inFlight = waiting.isEmpty() ? null : send();
            }
            if (done != null) {
                done.requests.forEach(request -> finish(request, done.missing));
            }
        }
    }

    private Batch send() {
        List<Request> requests = Stream.generate(waiting::remove)
                .limit(Math.min(MAX_BATCH, waiting.size()))
                .toList();
        long now = clock.nanos();
        ShareMessage.RecallRequest recall = new ShareMessage.RecallRequest(
                ++lastId, requests.stream().map(request -> request.hold).toList());
        Batch batch = new Batch(
                lastId,
                now,
                requests,
                ShareCodec.encode(recall),
                new HashSet<>(Set.of(peers.self())),
                new ArrayList<>());
        resendNanos = now + RESEND_NANOS;
        // This node goes first, so that one that begins to use shares just now learns of the recall from it.
        collect(batch, peers.self(), answer(recall));
        agreement.holders().forEach((member, holder) -> {
            if (!member.equals(peers.self())) {
                boolean isMember = peers.view().members().contains(member);
                if (isMember) {
                    peers.send(member, batch.message);
                }
                if (isMember && !holder.isLost()) {
                    batch.awaited.add(member);
                } else {
                    giveUp(batch, member);
                }
            }
        });
        return batch;
    }

    private static void collect(Batch batch, Object member, ShareMessage.RecallReply reply) {
        if (batch.awaited.remove(member)) {
            for (int i = 0; i < batch.requests.size(); i++) {
                batch.requests.get(i).uses.addAll(reply.uses().get(i));
            }
        }
    }

    private boolean giveUp(Batch batch, Object member) {
        ShareAgreement.Holder holder = agreement.lose(member, clock.nanos());
        return holder == null || batch.missing.add(holder);
    }

    private void finish(Request request, List<ShareAgreement.Holder> missing) {
        missing.forEach(holder -> assumeSpent(request, holder));
        // A use of nothing brings the bucket up to now, so that the write is not decided as of before the recall.
        request.uses.add(new Op.Use(clock.nanos(), 0));
        request.uses.sort(Comparator.comparingLong(Op.Use::atNanos));
        request.complete(request.uses);
    }

    /** All that the share can have admitted, each token as late as possible. The times are fixed, so it is charged once. */
    private void assumeSpent(Request request, ShareAgreement.Holder holder) {
        ShareTerms terms = request.terms;
        long end = Math.min(holder.lostNanos(), holder.claim().untilNanos(request.group));
        long step = terms.memoryNanos() / ASSUMED_USES + 1;
        long counted = 0;
        for (int i = 0;
                i < ASSUMED_USES
                        && end - i * step >= request.heldUntilNanos
                        && holder.mayHaveUsed(request.group, terms, clock.nanos());
                i++) {
            long most = ShareBucket.most(request.limits, holder.parts(terms, clock.nanos()), (i + 1) * step);
            request.uses.add(new Op.Use(end - i * step, most - counted));
            counted = most;
        }
    }
}
