package dev.ratelimit.runtime.store.hotrod;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.remote.RemoteServer;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.infinispan.client.hotrod.DataFormat;
import org.infinispan.client.hotrod.Flag;
import org.infinispan.client.hotrod.MetadataValue;
import org.infinispan.client.hotrod.RemoteCache;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.RemoteCacheManagerAdmin;
import org.infinispan.client.hotrod.exceptions.HotRodClientException;
import org.infinispan.commons.configuration.StringConfiguration;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.commons.marshall.IdentityMarshaller;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** An application's two caches on an Infinispan Server. One thread connects, and any may do the rest. */
public final class HotRodServer implements RemoteServer {

    /** Plain bytes, whatever marshaller the application has given its client. */
    private static final DataFormat BYTES = DataFormat.builder()
            .keyType(MediaType.APPLICATION_OCTET_STREAM)
            .valueType(MediaType.APPLICATION_OCTET_STREAM)
            .keyMarshaller(IdentityMarshaller.INSTANCE)
            .valueMarshaller(IdentityMarshaller.INSTANCE)
            .build();

    private static final String DISTRIBUTED =
            "<distributed-cache mode=\"SYNC\" statistics=\"true\">%s</distributed-cache>";
    private static final String LOCAL = "<local-cache statistics=\"true\">%s</local-cache>";
    private static final String ENCODING = "<encoding media-type=\"application/octet-stream\"/>";
    private static final byte[] TIME = "time".getBytes(StandardCharsets.US_ASCII);
    /** The key of an entry which says that the per-key cache needs no {@link #stopEviction}. */
    private static final byte[] NO_MAXIMUM = "no-maximum".getBytes(StandardCharsets.US_ASCII);

    private static final long NO_IDLE_LIMIT = -1;

    private final Map<Space, RemoteCache<byte[], byte[]>> caches = new ConcurrentHashMap<>();
    private final RemoteCacheManager client;
    private final String clientName;
    private final String prefix;

    /** The client stays the caller's to close. */
    public HotRodServer(RemoteCacheManager client, String clientName, String name) {
        this.client = client;
        this.clientName = clientName;
        this.prefix = "rate-limit." + URLEncoder.encode(name, StandardCharsets.UTF_8);
    }

    /** It creates only what is missing, so a client that may not create caches works with ready ones. */
    @Override
    public void connect() {
        try {
            Set<String> present = client.getCacheNames();
            caches.put(Space.GLOBAL, find(present, prefix + ".global"));
            String perKey = prefix + ".per-key";
            if (!cache(Space.GLOBAL).containsKey(NO_MAXIMUM)) {
                if (present.contains(perKey)) {
                    stopEviction(perKey);
                }
                cache(Space.GLOBAL).put(NO_MAXIMUM, new byte[1]);
            }
            caches.put(Space.PER_KEY, find(present, perKey));
        } catch (RuntimeException e) {
            throw ServerErrors.translate(e);
        }
    }

    /** The server stamps an entry that can expire with its wall clock, and Hot Rod has no other way to ask for that. */
    @Override
    public Time time() {
        try {
            // Fails if somebody has removed this cache alone.
            cache(Space.PER_KEY).get(new byte[1]);
            long sent = System.nanoTime();
            cache(Space.GLOBAL).put(TIME, new byte[1], 5, TimeUnit.MINUTES);
            long between = System.nanoTime();
            MetadataValue<byte[]> stamped = cache(Space.GLOBAL).getWithMetadata(TIME);
            return new Time(
                    requireNonNull(stamped, "the server has lost an entry").getCreated(),
                    Math.min(between - sent, System.nanoTime() - between));
        } catch (RuntimeException e) {
            throw ServerErrors.translate(e);
        }
    }

    /** The client reads an empty value as null. */
    @Override
    public CompletableFuture<@Nullable Entry> read(Space space, byte[] key) {
        return translated(cache(space).getWithMetadataAsync(key))
                .<@Nullable Entry>thenApply(read -> read == null
                        ? null
                        : new Entry(Objects.requireNonNullElse(read.getValue(), new byte[0]), read.getVersion()));
    }

    @Override
    public CompletableFuture<Boolean> replace(
            Space space, byte[] key, @Nullable Entry read, byte[] value, Duration lifespan) {
        long seconds = lifespan.toSeconds();
        return translated(
                read != null
                        ? cache(space)
                                .replaceWithVersionAsync(
                                        key,
                                        value,
                                        read.version(),
                                        seconds,
                                        TimeUnit.SECONDS,
                                        NO_IDLE_LIMIT,
                                        TimeUnit.SECONDS)
                        // Without the flag, the answer is null whether or not the entry was absent.
                        : cache(space)
                                .withFlags(Flag.FORCE_RETURN_VALUE)
                                .putIfAbsentAsync(key, value, seconds, TimeUnit.SECONDS)
                                .thenApply(Objects::isNull));
    }

    @Override
    public Entries entries(Space space) {
        return new CacheEntries(cache(space));
    }

    /**
     * An earlier release has created the cache with a maximum, under which the server evicts quotas too. A maximum can be raised but not
     * removed, and Hot Rod cannot ask whether there is one. If there is none the client logs a warning, so this is tried only once.
     */
    private void stopEviction(String name) {
        try {
            client.administration()
                    .updateConfigurationAttribute(name, "memory.max-count", String.valueOf(Integer.MAX_VALUE));
        } catch (HotRodClientException e) {
            if (!e.isServerError()) {
                throw e;
            }
            Logger.getLogger(HotRodServer.class)
                    .debugf(e, "The cache %s has no maximum, or this user may not change it", name);
        }
    }

    @Override
    public String toString() {
        return "the server of Infinispan client '" + clientName + "'";
    }

    private RemoteCache<byte[], byte[]> cache(Space space) {
        return requireNonNull(caches.get(space));
    }

    private RemoteCache<byte[], byte[]> find(Set<String> present, String name) {
        RemoteCache<?, ?> cache = present.contains(name) ? client.getCache(name) : create(name, ENCODING);
        return requireNonNull(cache, name).withDataFormat(BYTES);
    }

    /**
     * On a clustered server, local caches would give each server buckets of its own. So a cache is local only if the server
     * has said that it is not clustered. Asking beforehand takes the ADMIN permission.
     */
    private RemoteCache<?, ?> create(String name, String elements) {
        RemoteCacheManagerAdmin admin = client.administration();
        try {
            return admin.getOrCreateCache(name, new StringConfiguration(DISTRIBUTED.formatted(elements)));
        } catch (HotRodClientException e) {
            if (!ServerErrors.isNotClustered(e)) {
                throw e;
            }
            // The server keeps the definition that it has just refused, and creates nothing under that name while it is
            // there. Other nodes get a different error meanwhile, so this never removes a cache that works.
            admin.removeCache(name);
            return admin.getOrCreateCache(name, new StringConfiguration(LOCAL.formatted(elements)));
        }
    }

    private static <T extends @Nullable Object> CompletableFuture<T> translated(CompletableFuture<T> answer) {
        return answer.exceptionally(failure -> {
            throw ServerErrors.translate(failure);
        });
    }
}
