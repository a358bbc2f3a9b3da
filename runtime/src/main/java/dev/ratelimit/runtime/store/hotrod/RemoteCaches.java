package dev.ratelimit.runtime.store.hotrod;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.RemoteStores;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.infinispan.client.hotrod.DataFormat;
import org.infinispan.client.hotrod.RemoteCache;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.RemoteCacheManagerAdmin;
import org.infinispan.client.hotrod.exceptions.HotRodClientException;
import org.infinispan.commons.configuration.StringConfiguration;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.commons.marshall.IdentityMarshaller;

/** An application's two caches on the server. Global buckets are never evicted. */
record RemoteCaches(VersionedCache global, VersionedCache perKey) {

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

    /** Blocks. It creates only what is missing, so a client that may not create caches works with ready ones. */
    static RemoteCaches open(RemoteCacheManager client, RemoteStores.Options options) {
        String prefix = "rate-limit." + URLEncoder.encode(options.name(), StandardCharsets.UTF_8);
        Set<String> present = client.getCacheNames();
        return new RemoteCaches(
                open(client, present, prefix + ".global", ""),
                open(client, present, prefix + ".per-key", "<memory max-count=\"" + options.maxKeys() + "\"/>"));
    }

    private static VersionedCache open(RemoteCacheManager client, Set<String> present, String name, String memory) {
        RemoteCache<?, ?> cache = present.contains(name)
                ? client.getCache(name)
                : create(client.administration(), name, ENCODING + memory);
        return new VersionedCache(requireNonNull(cache, name).withDataFormat(BYTES));
    }

    /**
     * On a clustered server, local caches would give each server buckets of its own. So a cache is local only if the server
     * has said that it is not clustered. Asking beforehand takes the ADMIN permission.
     */
    private static RemoteCache<?, ?> create(RemoteCacheManagerAdmin admin, String name, String elements) {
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

    VersionedCache of(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
