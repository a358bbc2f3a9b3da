package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.Map;
import org.infinispan.commands.VisitableCommand;
import org.infinispan.commands.write.ClearCommand;
import org.infinispan.commands.write.WriteCommand;
import org.infinispan.context.InvocationContext;
import org.infinispan.interceptors.DDAsyncInterceptor;
import org.jspecify.annotations.Nullable;

/**
 * Notes the state of each copy that a command may have changed on this node: a write, a backup, or a bucket that moves here. The
 * states outlast the cache, which drops its copies when it stops.
 */
final class ChangeTracking extends DDAsyncInterceptor {
    private final LocalCopies copies;
    private volatile @Nullable Map<BucketKey, StoredState> changed;

    ChangeTracking(LocalCopies copies) {
        this.copies = copies;
    }

    /** @param concurrent a map whose {@code compute} is atomic, so that of two threads the later reading stays */
    void into(Map<BucketKey, StoredState> concurrent) {
        changed = concurrent;
    }

    @Override
    protected Object handleDefault(InvocationContext context, VisitableCommand command) {
        Map<BucketKey, StoredState> noted = changed;
        if (noted == null || !(command instanceof WriteCommand write)) {
            return invokeNext(context, command);
        }
        if (command instanceof ClearCommand) {
            copies.forEach((key, stored) -> noted.put(key, StoredState.of(BucketState.NONE, false)));
        }
        return invokeNextAndFinally(context, write, (sameContext, sameCommand, result, failure) -> {
            for (Object key : write.getAffectedKeys()) {
                noted.compute((BucketKey) key, (same, earlier) -> {
                    StoredState copy = copies.get(same);
                    return copy != null ? copy : earlier;
                });
            }
        });
    }
}
