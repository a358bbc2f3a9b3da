package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavedBucket;
import java.io.Closeable;
import java.util.List;
import java.util.stream.Stream;

/** What one earlier run of a node has saved. */
interface SavedRun extends Closeable {
    /** As {@link SavableBuckets#members} at the end; none if buckets were on the move. */
    List<Integer> members();

    void restoreChanges(SavableChanges changes, SaveTime now);

    /** To be read once. It throws {@link UncheckedIOException}, or {@link FormatException} for a newer release's state. */
    Stream<SavedBucket> buckets(SaveTime now);
}
