package dev.ratelimit.runtime.store.hotrod;

import dev.ratelimit.runtime.store.Exchange;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.infinispan.client.hotrod.MetadataValue;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** An exchange through one entry on the server. A node reads it, merges it, and writes what it then knows, if anything. What a race overwrites returns with the next round. */
record ServerExchange(RemoteStore store, Participant participant) implements Exchange {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");
    private static final byte[] KEY = "regulars".getBytes(StandardCharsets.US_ASCII);

    @Override
    public void send() {
        try {
            MetadataValue<byte[]> known =
                    await(store.withCaches(caches -> caches.global().read(KEY)));
            if (known != null) {
                participant.incoming().accept(known.getValue());
            }
            byte[] own = participant.outgoing().get();
            if (own.length > 0) {
                await(store.withCaches(caches -> caches.global().cache().putAsync(KEY, own, 1, TimeUnit.HOURS)));
            }
        } catch (CompletionException e) {
            LOG.debug("The regular callers wait for the server", e);
        }
    }

    private static <T extends @Nullable Object> T await(CompletableFuture<T> answer) {
        return answer.orTimeout(1, TimeUnit.SECONDS).join();
    }
}
