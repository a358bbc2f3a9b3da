package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavedBucket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterators;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The {@link BucketLog} of an earlier run. Of each bucket only the last record counts. A log that is large for the heap is read in several parts. */
final class LoggedRun implements SavedRun {
    /** A record takes about three times its bytes, and may fill an eighth of the heap. */
    private static final long HEAP_PER_BYTE = 24;

    private final List<Path> files;
    private final Runnable meanwhile;
    private final int parts;
    private Map<BucketKey, FileRecord> buckets = new HashMap<>();
    private List<Integer> members = List.of();
    private @Nullable FileRecord changes;

    /**
     * @param files oldest first
     * @param meanwhile runs for each record
     */
    LoggedRun(List<Path> files, Runnable meanwhile) throws IOException {
        this(files, meanwhile, Runtime.getRuntime().maxMemory());
    }

    LoggedRun(List<Path> files, Runnable meanwhile, long heapBytes) throws IOException {
        this.files = files;
        this.meanwhile = meanwhile;
        this.parts = (int)
                (1 + files.stream().mapToLong(file -> file.toFile().length()).sum() * HEAP_PER_BYTE / heapBytes);
        for (Path file : files) {
            int damaged = FileRecord.read(file, record -> add(record, 0));
            if (damaged > 0) {
                Logger.getLogger("dev.ratelimit")
                        .errorf(
                                "The rate limit file %s is damaged in %d places. Only the records there are lost",
                                file, damaged);
            }
        }
    }

    private Collection<FileRecord> read(int part) {
        buckets = new HashMap<>();
        try {
            for (Path file : files) {
                FileRecord.read(file, record -> add(record, part));
            }
            return buckets.values();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void add(FileRecord record, int part) {
        meanwhile.run();
        switch (record.kind()) {
            case BUCKET -> {
                if (Math.floorMod(record.key().hashCode(), parts) == part) {
                    buckets.put(record.key(), record);
                }
            }
            case CHANGES -> changes = record;
            case MEMBERS -> {
                IntBuffer ids = ByteBuffer.wrap(record.value()).asIntBuffer();
                members = IntStream.range(0, ids.limit()).mapToObj(ids::get).toList();
            }
            case VERSION, UNSENT -> {}
        }
    }

    @Override
    public List<Integer> members() {
        return members;
    }

    @Override
    public void restoreChanges(SavableChanges into, SaveTime now) {
        if (changes != null) {
            into.restoreChanges(changes.value(), changes.time().shiftTo(now));
        }
    }

    @Override
    public Stream<SavedBucket> buckets(SaveTime now) {
        Iterator<FileRecord> all = IntStream.range(0, parts)
                .boxed()
                .flatMap(part -> (part == 0 ? buckets.values() : read(part)).stream())
                .iterator();
        // An iterator over a flatMap holds a whole part, so the states are decoded behind it.
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(all, 0), false)
                .map(record -> record.time().restore(record.key(), record.afterKey(), now));
    }

    @Override
    public void close() {
        buckets.clear();
    }
}
