package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Write;
import java.util.List;

/** What saving to a file needs of the writes that a node still owes the store. */
public interface SavableWrites {
    /** @param write has one {@link Op.Add} or {@link Op.Lock} */
    record Unsent(BucketKey key, Write write) {}

    /** Equal lists for as long as nothing changes. It also works after the store has closed. */
    List<Unsent> unsent();

    /** Applies them, or owes them again. */
    void restoreUnsent(List<Unsent> writes);
}
