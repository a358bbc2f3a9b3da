package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.time.SteadyClock;
import java.time.Duration;
import java.util.Optional;

/** Opens a store on a server. There is an implementation only in an application that has the client. */
public interface RemoteStores {

    /**
     * @param client the client's name, or {@code default}
     * @param name nodes with the same one share their buckets
     * @param expectedNodes the fewest nodes that divide a limit when the server fails
     * @param timeout how long a write keeps trying
     */
    record Options(String client, String name, int expectedNodes, long maxKeys, Duration timeout) {}

    /** Empty if the application has no such client. The server need not be up. */
    Optional<SharedStore> open(Options options, SteadyClock clock);
}
