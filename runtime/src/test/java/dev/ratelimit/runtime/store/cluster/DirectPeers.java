package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Peers;
import java.util.List;
import java.util.function.BiConsumer;

/** One of a list of members. Messages arrive at once, unless the member is frozen. */
class DirectPeers implements Peers {
    private final List<? extends DirectPeers> members;
    private BiConsumer<Object, byte[]> receiver = (member, message) -> {};
    boolean frozen;
    int received;

    DirectPeers(List<? extends DirectPeers> members) {
        this.members = members;
    }

    @Override
    public Object self() {
        return this;
    }

    @Override
    public View view() {
        return new View(members.size(), List.copyOf(members));
    }

    @Override
    public boolean isSilent(Object member) {
        return false;
    }

    @Override
    public void send(Object member, byte[] message) {
        DirectPeers other = (DirectPeers) member;
        if (!other.frozen) {
            other.received++;
            other.receiver.accept(this, message);
        }
    }

    @Override
    public void listen(BiConsumer<Object, byte[]> listener) {
        receiver = listener;
    }
}
