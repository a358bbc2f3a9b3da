package dev.ratelimit.runtime.store.remote;

import java.util.Optional;

/** Finds the application's client for one kind of server. There is an implementation only in an application that has the client's extension. */
public interface RemoteServers {
    /**
     * Empty if the application has no such client. The server need not be up.
     *
     * @param client the client's name, or {@code default}
     * @param name nodes with the same one have the same buckets
     * @param mustNotEvict whether a server that may evict is to be refused
     */
    Optional<RemoteServer> find(String client, String name, boolean mustNotEvict);
}
