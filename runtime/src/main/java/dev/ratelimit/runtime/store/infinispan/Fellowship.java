package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.store.SteadyClock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.Supplier;
import org.jgroups.Address;
import org.jgroups.EmptyMessage;
import org.jgroups.Event;
import org.jgroups.Header;
import org.jgroups.Message;
import org.jgroups.View;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.stack.Protocol;
import org.jgroups.util.MessageBatch;
import org.jspecify.annotations.Nullable;

/**
 * What nodes tell each other besides buckets: the time, and that they are leaving on purpose.
 *
 * <p>It sits just above the transport and stamps every message with the sender's clock. So a node has the cluster's time
 * before it has joined, and never meets a bucket from its own future.
 */
final class Fellowship extends Protocol {

    /** Ids of protocol and header. Both are part of the wire format. */
    private static final short ID = 2961;

    static {
        ClassConfigurator.addIfAbsent(ID, Stamp.class);
    }

    /** Public, because JGroups makes instances of it. */
    public static final class Stamp extends Header {
        private long nanos;
        private boolean goodbye;

        public Stamp() {}

        Stamp(long nanos, boolean goodbye) {
            this.nanos = nanos;
            this.goodbye = goodbye;
        }

        @Override
        public short getMagicId() {
            return ID;
        }

        @Override
        public Supplier<? extends Header> create() {
            return Stamp::new;
        }

        @Override
        public int serializedSize() {
            return Long.BYTES + 1;
        }

        @Override
        public void writeTo(DataOutput out) throws IOException {
            out.writeLong(nanos);
            out.writeBoolean(goodbye);
        }

        @Override
        public void readFrom(DataInput in) throws IOException {
            nanos = in.readLong();
            goodbye = in.readBoolean();
        }
    }

    private final SteadyClock clock;
    private final Membership membership;

    Fellowship(SteadyClock clock, Membership membership) {
        this.clock = clock;
        this.membership = membership;
        setId(ID);
    }

    void sayGoodbye() {
        down_prot.down(new EmptyMessage((Address) null)
                .setFlag(Message.Flag.OOB)
                .putHeader(ID, new Stamp(clock.nanos(), true)));
    }

    @Override
    public Object down(Event event) {
        if (event.getType() == Event.VIEW_CHANGE) {
            membership.view(event.<View>getArg().getMembers());
        }
        return down_prot.down(event);
    }

    @Override
    public Object down(Message message) {
        return down_prot.down(message.putHeader(ID, new Stamp(clock.nanos(), false)));
    }

    @Override
    public @Nullable Object up(Message message) {
        return isOnlyForUs(message) ? null : up_prot.up(message);
    }

    @Override
    public void up(MessageBatch batch) {
        batch.removeIf(this::isOnlyForUs, true);
        if (!batch.isEmpty()) {
            up_prot.up(batch);
        }
    }

    private boolean isOnlyForUs(Message message) {
        Stamp stamp = message.getHeader(ID);
        if (stamp == null) {
            return false;
        }
        clock.catchUp(stamp.nanos);
        if (stamp.goodbye) {
            membership.goodbye(message.getSrc());
        }
        return stamp.goodbye;
    }
}
