package dev.ratelimit.runtime.store;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Spreads state between nodes. Each sends all that it has, and merges what it receives, so only the latest message matters. Messages may be lost. */
public interface Exchange {
    /** For a node that is alone. */
    Exchange NONE = () -> {};

    /** Sends what this node knows now. It may block for about a second. */
    void send();

    /** One node's side. Any thread may call it. */
    record Participant(Supplier<byte[]> outgoing, Consumer<byte[]> incoming) {}
}
