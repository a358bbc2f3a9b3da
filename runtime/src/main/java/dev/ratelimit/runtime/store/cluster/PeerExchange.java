package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Exchange;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.codec.MessageKinds;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * An exchange in an embedded cluster, where each node sends to all others. A node that starts asks for their latest messages at once.
 * Messages arrive on a network thread, so the answer is the one that was last sent, and not worked out anew.
 */
final class PeerExchange implements Exchange {
    private final CompletableFuture<Boolean> heard = new CompletableFuture<>();
    private final Peers peers;
    private final Participant participant;
    private volatile byte[] latest;

    private PeerExchange(Peers peers, Participant participant) {
        this.peers = peers;
        this.participant = participant;
        this.latest = currentUpdate();
    }

    static Exchange open(Peers peers, Participant participant) {
        PeerExchange exchange = new PeerExchange(peers, participant);
        peers.listen(exchange::receive);
        if (exchange.sendToOthers(new byte[] {MessageKinds.EXCHANGE_REQUEST})) {
            exchange.heard.completeOnTimeout(false, 1, TimeUnit.SECONDS).join();
        }
        return exchange;
    }

    @Override
    public void send() {
        latest = currentUpdate();
        sendToOthers(latest);
    }

    private byte[] currentUpdate() {
        byte[] known = participant.outgoing().get();
        return ByteBuffer.allocate(1 + known.length)
                .put(MessageKinds.EXCHANGE_UPDATE)
                .put(known)
                .array();
    }

    /** False if there is nobody who would read it. */
    private boolean sendToOthers(byte[] message) {
        List<?> others = peers.readersIn(peers.view());
        others.forEach(member -> peers.send(member, message));
        return !others.isEmpty();
    }

    private void receive(Object member, byte[] message) {
        if (message[0] == MessageKinds.EXCHANGE_REQUEST) {
            peers.send(member, latest);
        } else if (message[0] == MessageKinds.EXCHANGE_UPDATE) {
            participant.incoming().accept(Arrays.copyOfRange(message, 1, message.length));
            heard.complete(true);
        }
    }
}
