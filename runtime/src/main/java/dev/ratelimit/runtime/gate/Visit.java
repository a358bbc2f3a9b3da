package dev.ratelimit.runtime.gate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.caller.address.Address;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The surroundings of a call: where it comes from, and the request that wants to hear how it went. */
public interface Visit extends Origin {

    /** A call with no request and no user. */
    Visit NOWHERE = new Visit() {};

    @Override
    default @Nullable Address address() {
        return null;
    }

    @Override
    default @Nullable RoutingContext request() {
        return null;
    }

    @Override
    default CompletableFuture<User> user() {
        return completedFuture(User.ANONYMOUS);
    }

    /** The demands of an endpoint, less what the request has paid already. */
    default List<Demand> unpaid(List<Demand> demands) {
        return demands;
    }

    /** Whether the request has paid for this endpoint, and does not care how it ends. A quick form of {@link #unpaid}. */
    default boolean hasPaidFor(Site endpoint) {
        return false;
    }

    /** Notes a verdict for the response. An endpoint's pass is the request's own, and ends with it. */
    default void note(Verdict verdict, boolean endpoint) {}

    /** All that the request itself has paid; null if nothing, or if there is no request. */
    default @Nullable Pass paid() {
        return null;
    }

    /** The endpoint has thrown. */
    default void failed() {}

    /** Cancels the future if the client goes away. */
    default void cancelOnDisconnect(CompletableFuture<?> waiting) {}

    /** Finds the visit of the calling thread. */
    interface Finder {
        Visit current();
    }
}
