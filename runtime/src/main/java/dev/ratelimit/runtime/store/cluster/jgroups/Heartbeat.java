package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.time.SteadyClock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.EmptyMessage;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.stack.Protocol;
import org.jgroups.util.MessageBatch;
import org.jspecify.annotations.Nullable;

/**
 * The JGroups protocol for what nodes tell each other outside the caches: the time, that they are alive, goodbye, and
 * the messages of {@link Peers}.
 *
 * <p>Every message carries its sender's time, which the receiver catches up with before anything above sees the message.
 * So a joiner has the cluster's time from the answer to its join. The transport has already dropped the messages of
 * other clusters.
 *
 * <p>Beats go to each member separately. The failure detector's own go to all members from one thread, which a single
 * frozen peer can block, and healthy nodes would then suspect each other.
 */
final class Heartbeat extends Protocol implements Peers {

    static final long BEAT_MILLIS = 500;

    /** Part of the wire format, as are the kinds. JGroups reserves ids below 512, and Infinispan uses none. */
    private static final short ID = 1429;

    private static final byte TIME = 0;
    private static final byte BEAT = 1;
    private static final byte GOODBYE = 2;
    private static final byte PEER_MESSAGE = 3;

    /** Asks for a beat at once. */
    private static final byte PING = 4;

    /** Sent with every message, and never read here. Other releases may need it. */
    private static final short VERSION = 1;

    private final SteadyClock clock;
    private final Membership membership;
    private final SilenceDetector silence =
            new SilenceDetector(System::nanoTime, member -> tell((Address) member, PING));
    private final long longestSilenceNanos;
    private volatile List<Address> others = List.of();
    private volatile Peers.View view = new Peers.View(0, List.of());
    private final List<BiConsumer<Object, byte[]>> receivers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Future<?> beats;

    Heartbeat(SteadyClock clock, Membership membership, Duration longestSilence) {
        this.longestSilenceNanos = longestSilence.toNanos();
        this.clock = clock;
        this.membership = membership;
        this.id = ID;
    }

    @Override
    public void start() {
        beats = getTransport()
                .getTimer()
                .scheduleWithFixedDelay(() -> tellOthers(BEAT), BEAT_MILLIS, BEAT_MILLIS, TimeUnit.MILLISECONDS, false);
    }

    @Override
    public void stop() {
        Future<?> running = beats;
        if (running != null) {
            running.cancel(false);
        }
    }

    @Override
    public Object self() {
        return local_addr;
    }

    @Override
    public Peers.View view() {
        return view;
    }

    /** One that has left the view is not: its buckets are about to get other owners. */
    @Override
    public boolean isSilent(Object member) {
        return others.contains(member) && silence.isSilentFor(longestSilenceNanos, member);
    }

    @Override
    public void send(Object member, byte[] message) {
        down_prot.down(stamp(new BytesMessage((Address) member, message).setFlag(Message.Flag.OOB), PEER_MESSAGE));
    }

    @Override
    public void listen(BiConsumer<Object, byte[]> listener) {
        receivers.add(listener);
    }

    /** If it is lost, the others count this node as missing for a while, which errs on the safe side. */
    void sayGoodbye() {
        tellOthers(GOODBYE);
    }

    @Override
    public Object down(Event event) {
        if (event.getType() == Event.VIEW_CHANGE) {
            org.jgroups.View next = event.getArg();
            List<Address> members = next.getMembers();
            view = new Peers.View((next.getViewId().getId() << Integer.SIZE) + members.hashCode(), members);
            others = members.stream()
                    .filter(member -> !member.equals(local_addr))
                    .toList();

            silence.keepOnly(members);
            membership.view(members);
        }
        return down_prot.down(event);
    }

    @Override
    public Object down(Message message) {
        // A retransmission keeps its first reading: another thread may be writing that message out.
        if (message.getHeader(id) == null) {
            stamp(message, TIME);
        }
        return down_prot.down(message);
    }

    @Override
    public @Nullable Object up(Message message) {
        return consume(message) ? null : up_prot.up(message);
    }

    @Override
    public void up(MessageBatch batch) {
        for (Iterator<Message> messages = batch.iterator(); messages.hasNext(); ) {
            if (consume(messages.next())) {
                messages.remove();
            }
        }
        if (!batch.isEmpty()) {
            up_prot.up(batch);
        }
    }

    private boolean consume(Message message) {
        RequestCorrelator.Header header = message.getHeader(id);
        if (header == null) {
            return false;
        }
        clock.catchUp(header.req_id);
        silence.heard(message.getSrc());

        if (header.type == GOODBYE) {
            membership.goodbye(message.getSrc());
        } else if (header.type == PING && others.contains(message.getSrc())) {
            tell(message.getSrc(), BEAT);
        } else if (header.type == PEER_MESSAGE) {
            byte[] bytes = Arrays.copyOfRange(
                    message.getArray(), message.getOffset(), message.getOffset() + message.getLength());
            receivers.forEach(receiver -> receiver.accept(message.getSrc(), bytes));
        }
        return header.type != TIME;
    }

    private void tellOthers(byte kind) {
        others.forEach(member -> tell(member, kind));
    }

    private void tell(Address member, byte kind) {
        down_prot.down(stamp(new EmptyMessage(member).setFlag(Message.Flag.OOB), kind));
    }

    /**
     * Borrows a header class that holds a byte, a long and a short. One of our own would have to enter a static registry in
     * JGroups, which would pin our class loader over a live reload.
     */
    private Message stamp(Message message, byte kind) {
        return message.putHeader(id, new RequestCorrelator.Header(kind, clock.nanos(), VERSION));
    }
}
