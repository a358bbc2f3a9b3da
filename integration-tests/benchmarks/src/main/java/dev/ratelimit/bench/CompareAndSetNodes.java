package dev.ratelimit.bench;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.infinispan.client.hotrod.DataFormat;
import org.infinispan.client.hotrod.Flag;
import org.infinispan.client.hotrod.RemoteCache;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.commons.configuration.StringConfiguration;
import org.infinispan.commons.marshall.IdentityMarshaller;
import org.jspecify.annotations.Nullable;

/**
 * The plain way to keep an exact bucket on a server: each call reads it, and writes it back unless it has changed. A
 * bucket is one number, the time at which it is full again, and never expires. Every attempt to write is counted.
 */
final class CompareAndSetNodes implements Nodes {
    private static final DataFormat BYTES = DataFormat.builder()
            .keyMarshaller(IdentityMarshaller.INSTANCE)
            .valueMarshaller(IdentityMarshaller.INSTANCE)
            .build();
    private static final StringConfiguration CACHE = new StringConfiguration(
            "<distributed-cache mode=\"SYNC\" statistics=\"true\"><encoding media-type=\"application/octet-stream\"/></distributed-cache>");

    private final List<RemoteCache<byte[], byte[]>> caches;
    private final LongAdder writes = new LongAdder();

    CompareAndSetNodes(List<RemoteCacheManager> clients) {
        caches = clients.stream()
                .map(client ->
                        client.administration().getOrCreateCache("plain", CACHE).<byte[], byte[]>withDataFormat(BYTES))
                .toList();
    }

    @Override
    public List<Decider> deciders(Work work) {
        return caches.stream()
                .<Decider>map(cache -> caller -> take(cache, caller, work.perKey)
                        .thenCompose(own -> own ? take(cache, "", work.global) : completedFuture(false)))
                .toList();
    }

    private CompletableFuture<Boolean> take(RemoteCache<byte[], byte[]> cache, String name, Work.@Nullable Rate rate) {
        if (rate == null) {
            return completedFuture(true);
        }
        byte[] key = name.getBytes(StandardCharsets.UTF_8);
        long period = TimeUnit.SECONDS.toNanos(rate.seconds());
        return cache.getWithMetadataAsync(key).thenCompose(read -> {
            long now = System.nanoTime();
            long fullAt = Math.max(
                            now,
                            read == null
                                    ? now
                                    : ByteBuffer.wrap(read.getValue()).getLong())
                    + period / rate.count();
            if (fullAt - now > period) {
                return completedFuture(false);
            }
            writes.increment();
            byte[] value = ByteBuffer.allocate(Long.BYTES).putLong(fullAt).array();
            CompletableFuture<Boolean> stored = read == null
                    ? cache.withFlags(Flag.FORCE_RETURN_VALUE)
                            .putIfAbsentAsync(key, value)
                            .thenApply(Objects::isNull)
                    : cache.replaceWithVersionAsync(key, value, read.getVersion());
            return stored.thenCompose(won -> won ? completedFuture(true) : take(cache, name, rate));
        });
    }

    @Override
    public long writes() {
        return writes.sum();
    }

    /** A lost connection fails the call itself. */
    @Override
    public void checkHealthy() {}

    @Override
    public void close() {}
}
