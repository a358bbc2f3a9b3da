package dev.ratelimit.runtime.store.cluster.jgroups;

import org.jgroups.Message;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.util.MaxOneThreadPerSender;
import org.jgroups.util.MessageBatch;

/**
 * Handles Infinispan's unordered requests and answers, which include every write, on the thread that read them from the
 * socket. Handing one to a pool costs about as much as handling it, and Infinispan does not block on them. JGroups' own
 * messages may block, and go to the pool.
 *
 * <p>When a pool thread queues an ordered message just as the reading thread passes the same queue, the reading thread may
 * deliver that too. If it blocks, as in a merge, the connection waits for up to JGroups' timeout of two seconds.
 */
final class InlineDelivery extends MaxOneThreadPerSender {
    private static final short INFINISPAN = ClassConfigurator.getProtocolId(RequestCorrelator.class);

    @Override
    public boolean process(Message message, boolean unordered) {
        if (!unordered || !isForInfinispan(message)) {
            return super.process(message, unordered);
        }
        new SingleMessageHandler(message) {}.run();
        return true;
    }

    @Override
    public boolean process(MessageBatch batch, boolean unordered) {
        if (!unordered || batch.anyMatch(message -> !isForInfinispan(message))) {
            return super.process(batch, unordered);
        }
        new BatchHandler(batch, false).run();
        return true;
    }

    private static boolean isForInfinispan(Message message) {
        return message.getDest() != null && message.getHeader(INFINISPAN) != null;
    }
}
