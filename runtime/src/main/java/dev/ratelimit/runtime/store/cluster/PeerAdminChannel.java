package dev.ratelimit.runtime.store.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.AdminChannel;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.codec.MessageKinds;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Administration in an embedded cluster, where each node keeps all changes in memory.
 *
 * <p>There is one question and one answer. The question has the sender's digest, and any changes that it has just made. The
 * answer has all of the receiver's changes if its digest differs after it has merged those. A node asks everyone when it
 * makes a change and when the members change, as after a split. Otherwise it asks one member at each poll, in turn, in
 * case a message was lost.
 *
 * <p>Messages arrive on any thread and in any order, which merging tolerates. One thread at a time polls.
 */
final class PeerAdminChannel implements AdminChannel {
    private static final long NO_REPORT = 0;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private final Map<Long, CompletableFuture<byte @Nullable []>> awaited = new ConcurrentHashMap<>();
    private final AtomicLong questions = new AtomicLong();
    private final Peers peers;
    private final BooleanSupplier usable;
    private final Replica replica;
    private long polledView;
    private int turn;

    private PeerAdminChannel(Peers peers, BooleanSupplier usable, Replica replica) {
        this.peers = peers;
        this.usable = usable;
        this.replica = replica;
    }

    /** Returns once this node has the changes of the oldest member. Younger ones may be starting too, and not listen yet. */
    static PeerAdminChannel open(Peers peers, BooleanSupplier usable, Replica replica) {
        PeerAdminChannel channel = new PeerAdminChannel(peers, usable, replica);
        peers.listen(channel::receive);
        peers.view().members().stream()
                .filter(member -> !peers.isOfEarlierRelease(member))
                .findFirst()
                .ifPresent(oldest -> channel.ask(oldest, NO_CHANGES).join());
        return channel;
    }

    @Override
    public void poll() {
        Peers.View view = peers.view();
        List<?> others = peers.readersIn(view);
        if (view.id() != polledView) {
            polledView = view.id();
            others.forEach(member -> send(member, MessageKinds.ADMIN_QUESTION, NO_REPORT, NO_CHANGES, NO_CHANGES));
        } else if (!others.isEmpty()) {
            turn = (turn + 1) % others.size();
            send(others.get(turn), MessageKinds.ADMIN_QUESTION, NO_REPORT, NO_CHANGES, NO_CHANGES);
        }
    }

    @Override
    public List<NodeReport> members() {
        return askAll(NO_CHANGES);
    }

    @Override
    public void publish(byte[] changes) {
        if (!usable.getAsBoolean()) {
            throw new StoreUnavailableException();
        }
        replica.merge(changes);
        askAll(changes);
    }

    private List<NodeReport> askAll(byte[] changes) {
        List<CompletableFuture<NodeReport>> answers = peers.view().members().stream()
                .map(member -> ask(member, changes)
                        .thenApply(
                                report -> new NodeReport(member.toString(), peers.isOfEarlierRelease(member), report)))
                .toList();
        return answers.stream().map(CompletableFuture::join).toList();
    }

    /** Completes with the member's report, or with null if none comes. */
    private CompletableFuture<byte @Nullable []> ask(Object member, byte[] changes) {
        if (member.equals(peers.self())) {
            return completedFuture(replica.report());
        }
        if (peers.isOfEarlierRelease(member)) {
            return completedFuture(null);
        }
        long id = questions.incrementAndGet();
        CompletableFuture<byte @Nullable []> report = new CompletableFuture<>();
        awaited.put(id, report);
        send(member, MessageKinds.ADMIN_QUESTION, id, changes, NO_CHANGES);
        return report.completeOnTimeout(null, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((answer, failure) -> awaited.remove(id));
    }

    private void send(Object member, byte kind, long id, byte[] changes, byte[] report) {
        peers.send(
                member,
                ByteBuffer.allocate(1 + 2 * Long.BYTES + 2 * Integer.BYTES + changes.length + report.length)
                        .put(kind)
                        .putLong(id)
                        .putLong(replica.digest())
                        .putInt(changes.length)
                        .put(changes)
                        .putInt(report.length)
                        .put(report)
                        .array());
    }

    private void receive(Object member, byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message);
        byte kind = in.get();
        if (kind != MessageKinds.ADMIN_QUESTION && kind != MessageKinds.ADMIN_ANSWER) {
            return;
        }
        long id = in.getLong();
        long digest = in.getLong();
        replica.merge(bytes(in));
        boolean differs = digest != replica.digest();
        if (kind == MessageKinds.ADMIN_ANSWER) {
            awaited.getOrDefault(id, new CompletableFuture<>()).complete(bytes(in));
        } else if (differs || id != NO_REPORT) {
            send(
                    member,
                    MessageKinds.ADMIN_ANSWER,
                    id,
                    differs ? replica.changesWith(NO_CHANGES) : NO_CHANGES,
                    id == NO_REPORT ? NO_CHANGES : replica.report());
        }
    }

    private static byte[] bytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
