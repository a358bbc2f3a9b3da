package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.time.SteadyClock;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jgroups.EmptyMessage;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.View;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.stack.Protocol;
import org.jgroups.util.MessageBatch;
import org.jspecify.annotations.Nullable;

/**
 * The JGroups protocol for what nodes tell each other outside the caches: the time, that they are alive, and goodbye.
 *
 * <p>Every message carries its sender's time, which the receiver catches up with before anything above sees the message.
 * So a joiner has the cluster's time from the answer to its join. The transport has already dropped the messages of
 * other clusters.
 *
 * <p>Beats go to each member separately. The failure detector's own go to all members from one thread, which a single
 * frozen peer can block, and healthy nodes would then suspect each other.
 */
final class Heartbeat extends Protocol {

    static final long BEAT_MILLIS = 500;

    /** Part of the wire format, as are the kinds. JGroups reserves ids below 512, and Infinispan uses none. */
    private static final short ID = 1429;

    private static final byte TIME = 0;
    private static final byte BEAT = 1;
    private static final byte GOODBYE = 2;

    private final SteadyClock clock;
    private final Membership membership;
    private volatile List<Address> others = List.of();
    private volatile @Nullable Future<?> beats;

    Heartbeat(SteadyClock clock, Membership membership) {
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

    /** If it is lost, the others count this node as missing for a while, which errs on the safe side. */
    void sayGoodbye() {
        tellOthers(GOODBYE);
    }

    @Override
    public Object down(Event event) {
        if (event.getType() == Event.VIEW_CHANGE) {
            List<Address> members = event.<View>getArg().getMembers();
            others = members.stream()
                    .filter(member -> !member.equals(local_addr))
                    .toList();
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
        if (header.type == GOODBYE) {
            membership.goodbye(message.getSrc());
        }
        return header.type != TIME;
    }

    private void tellOthers(byte kind) {
        for (Address member : others) {
            down_prot.down(stamp(new EmptyMessage(member).setFlag(Message.Flag.OOB), kind));
        }
    }

    /**
     * Borrows a header class that holds a byte and a long. One of our own would have to enter a static registry in
     * JGroups, which would pin our class loader over a live reload.
     */
    private Message stamp(Message message, byte kind) {
        return message.putHeader(id, new RequestCorrelator.Header(kind, clock.nanos(), (short) 0));
    }
}
