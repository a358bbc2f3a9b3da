package dev.ratelimit.runtime.store;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Lets nodes tell each other something that each merges into its own knowledge, and of which only the latest matters. Messages may be lost. */
public interface Exchange {
    /** For a node that is alone. */
    Exchange NONE = () -> {};

    /** Sends what this node knows now. It may block for about a second. */
    void tell();

    /** One node's side. Any thread may call it. */
    record Party(Supplier<byte[]> knowledge, Consumer<byte[]> receiver) {}
}
