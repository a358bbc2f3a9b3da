package dev.ratelimit.faults;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.cache.ClusterCaches;
import dev.ratelimit.runtime.store.node.NodeStore;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.infinispan.factories.GlobalComponentRegistry;
import org.infinispan.manager.EmbeddedCacheManager;
import org.infinispan.remoting.transport.Transport;
import org.infinispan.remoting.transport.jgroups.JGroupsTransport;
import org.jgroups.JChannel;
import org.jgroups.protocols.DISCARD;
import org.jgroups.protocols.TP;
import org.jgroups.stack.ProtocolStack;

/** Lets a test look into a node, and cut it off from the others. */
@Path("/control")
public class ControlResource {

    private final RateLimiter limiter;
    private final Engine engine;
    private final RateLimitAdmin admin;

    ControlResource(RateLimiter limiter, Engine engine, RateLimitAdmin admin) {
        this.admin = admin;
        this.limiter = limiter;
        this.engine = engine;
    }

    /** The tokens used, or -1 if the store does not answer. */
    @GET
    @Path("used/{policy}")
    public long used(@PathParam("policy") String policy) {
        try {
            return limiter.policy(policy).peekAndAwait().used();
        } catch (IllegalStateException storeFailed) {
            return -1;
        }
    }

    /** Takes a permit and never closes it. */
    @GET
    @Path("hold/{policy}")
    public long hold(@PathParam("policy") String policy) {
        limiter.policy(policy).acquireAndAwait();
        return 1;
    }

    /** When the caller's first limit resets, in seconds since 1970. */
    @GET
    @Path("resets-at/{policy}")
    public long resetsAt(@PathParam("policy") String policy) {
        return requireNonNull(
                        limiter.policy(policy).peekAllAndAwait().limits().get(0).resetsAt())
                .getEpochSecond();
    }

    @GET
    @Path("reset")
    public long reset() {
        limiter.policy("drained").resetAndAwait();
        return used("drained");
    }

    /** Calls once as each of so many new callers, and answers how many were admitted. */
    @GET
    @Path("flood/{callers}")
    public Uni<Long> flood(@PathParam("callers") int callers) {
        String prefix = UUID.randomUUID().toString();
        return Multi.createFrom()
                .range(0, callers)
                .onItem()
                .transformToUni(
                        caller -> limiter.policy("drained").key(prefix + caller).acquire())
                .merge(256)
                .collect()
                .with(Collectors.counting());
    }

    /** Sets a per-key limit of so many a day, and answers how many warnings that gave, or -1 if the store has failed. */
    @GET
    @Path("change/{policy}/{daily}")
    public long change(@PathParam("policy") String policy, @PathParam("daily") int daily) {
        try {
            return admin.change(policy, Map.of("per-key", daily + "/d"), null).size();
        } catch (IllegalStateException storeFailed) {
            return -1;
        }
    }

    @GET
    @Path("burst/{policy}")
    public long burst(@PathParam("policy") String policy) {
        return admin.byAddress(policy, "127.0.0.1").usage().burst();
    }

    @GET
    @Path("nodes")
    public long nodes() {
        return engine.storage().status().nodes();
    }

    @GET
    @Path("from-shares")
    public long fromShares() {
        return requireNonNull(engine.storage().localShares()).admitted();
    }

    @GET
    @Path("keys")
    public long keys() {
        return engine.storage().status().keys();
    }

    @GET
    @Path("coordinator")
    public long coordinator() throws ReflectiveOperationException {
        return manager().isCoordinator() ? 1 : 0;
    }

    @GET
    @Path("wall-clock")
    public long wallClock() {
        return System.currentTimeMillis();
    }

    @GET
    @Path("heap")
    public long heap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** While cut, the node's sockets stay open but every message to or from another node is lost. */
    @GET
    @Path("cut/{on}")
    public long cut(@PathParam("on") boolean on) throws ReflectiveOperationException {
        JChannel channel =
                ((JGroupsTransport) GlobalComponentRegistry.componentOf(manager(), Transport.class)).getChannel();
        ProtocolStack stack = channel.getProtocolStack();
        DISCARD filter = stack.findProtocol(DISCARD.class);
        if (filter == null) {
            filter = new DISCARD().setAddress(channel.getAddress());
            TP transport = stack.getTransport();
            stack.insertProtocolInStack(filter, transport, ProtocolStack.Position.ABOVE);
        }
        filter.discardAll(on);
        return nodes();
    }

    private EmbeddedCacheManager manager() throws ReflectiveOperationException {
        Object store = field(NodeStore.class, field(Storage.class, engine.storage(), "control"), "backend");
        return ((ClusterCaches) field(ClusterStore.class, store, "caches")).manager();
    }

    private static Object field(Class<?> type, Object owner, String name) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
