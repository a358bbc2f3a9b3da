package dev.ratelimit.it;

import io.quarkus.virtual.threads.VirtualThreads;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** Each return type as a limited bean called on a virtual thread. Builds on Java 17, and works on a node with 21 or later. */
@Path("virtual/bean")
public class VirtualBeanResource {

    private final InnerBean inner;
    private final ExecutorService virtualThreads;

    VirtualBeanResource(InnerBean inner, @VirtualThreads ExecutorService virtualThreads) {
        this.inner = inner;
        this.virtualThreads = virtualThreads;
    }

    @GET
    @Path("plain")
    public Uni<String> plain() {
        return onVirtualThread(() -> Uni.createFrom().item(inner.plain()));
    }

    @GET
    @Path("uni")
    public Uni<String> uni() {
        return onVirtualThread(inner::uni);
    }

    @GET
    @Path("stage")
    public Uni<String> stage() {
        return onVirtualThread(() -> Uni.createFrom().completionStage(inner.stage()));
    }

    @GET
    @Path("multi")
    public Uni<String> multi() {
        return onVirtualThread(() -> inner.multi().toUni());
    }

    private Uni<String> onVirtualThread(Supplier<Uni<? extends String>> call) {
        return Uni.createFrom().deferred(call).runSubscriptionOn(virtualThreads);
    }
}
