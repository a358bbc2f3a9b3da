package dev.ratelimit.runtime.store.infinispan;

import org.infinispan.factories.GlobalComponentRegistry;
import org.infinispan.functional.FunctionalMap.ReadWriteMap;
import org.infinispan.functional.impl.FunctionalMapImpl;
import org.infinispan.functional.impl.ReadWriteMapImpl;
import org.infinispan.marshall.protostream.impl.SerializationContextRegistry;
import org.infinispan.protostream.SerializationContextInitializer;

/** Lends the caches of an otherwise unused store to a peer, which so runs on the very same settings and stack. */
public record PeerCaches(ReadWriteMap<String, byte[]> perKey, ReadWriteMap<String, byte[]> global) {

    public static PeerCaches of(ClusterStore store, SerializationContextInitializer peerTypes) {
        SerializationContextRegistry types =
                GlobalComponentRegistry.componentOf(store.manager(), SerializationContextRegistry.class);
        types.addContextInitializer(SerializationContextRegistry.MarshallerType.USER, peerTypes);
        types.addContextInitializer(SerializationContextRegistry.MarshallerType.GLOBAL, peerTypes);
        return new PeerCaches(map(store, "per-key"), map(store, "global"));
    }

    private static ReadWriteMap<String, byte[]> map(ClusterStore store, String name) {
        return ReadWriteMapImpl.create(FunctionalMapImpl.create(
                store.manager().<String, byte[]>getCache(name).getAdvancedCache()));
    }
}
