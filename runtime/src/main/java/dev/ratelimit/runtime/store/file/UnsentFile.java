package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.store.SavableWrites.Unsent;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The file of what a node owes the store. It exists only during an outage, and is replaced as a whole, so that a rate
 * is not charged again once the store has it. One thread at a time uses it.
 */
final class UnsentFile {
    private static final int ROUNDS_KEPT = 3;

    private record OutageOfBucket(BucketKey key, long epoch) {
        static OutageOfBucket of(Unsent unsent) {
            return new OutageOfBucket(
                    unsent.key(), unsent.write().ops().get(0) instanceof Op.Add add ? add.epoch() : 0);
        }
    }

    /** What was owed in the last rounds, the latest first. */
    private final Deque<List<Unsent>> recent = new ArrayDeque<>();

    private final FolderFiles names;
    private final SavableWrites writes;

    /** Null until the file of the run before is loaded. It must not be replaced before that. */
    private @Nullable List<Unsent> saved;

    UnsentFile(FolderFiles names, SavableWrites writes) {
        this.names = names;
        this.writes = writes;
    }

    /** @param last whether the node is stopping */
    void update(SaveTime now, boolean last) throws IOException {
        if (saved == null) {
            saved = load(now);
            recent.add(saved);
        }
        List<Unsent> owed = writes.unsent();
        List<Unsent> unsent = last ? owed : withJustSent(owed);
        recent.addFirst(owed);
        if (recent.size() > ROUNDS_KEPT) {
            recent.removeLast();
        }
        if (unsent.equals(saved)) {
            return;
        }
        if (unsent.isEmpty()) {
            Files.deleteIfExists(names.unsent());
        } else {
            replace(unsent, now);
        }
        names.sync();
        saved = unsent;
    }

    /** What the store has only just got is on no other disk yet. A quota counts it once, so it can stay here a little longer. */
    private List<Unsent> withJustSent(List<Unsent> owed) {
        Set<OutageOfBucket> known =
                owed.stream().map(OutageOfBucket::of).collect(Collectors.toCollection(HashSet::new));
        Stream<Unsent> sent = recent.stream()
                .flatMap(List::stream)
                .filter(one -> one.write().limits().hasQuota()
                        && OutageOfBucket.of(one).epoch != 0
                        && known.add(OutageOfBucket.of(one)));
        return Stream.concat(owed.stream(), sent).toList();
    }

    private void replace(List<Unsent> unsent, SaveTime now) throws IOException {
        Path unfinished = Path.of(names.unsent() + ".new");
        try (FileOutputStream file = new FileOutputStream(unfinished.toFile())) {
            OutputStream out = new BufferedOutputStream(file);
            out.write(FileRecord.version(now).toBytes());
            for (Unsent one : unsent) {
                out.write(FileRecord.of(FileRecord.Kind.UNSENT, now, one.key(), Codec.encode(one.write()))
                        .toBytes());
            }
            out.flush();
            file.getFD().sync();
        }
        Files.move(unfinished, names.unsent(), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Returns what the file has. */
    private List<Unsent> load(SaveTime now) throws IOException {
        List<Unsent> unsent = new ArrayList<>();
        try {
            if (Files.exists(names.unsent())) {
                FileRecord.read(names.unsent(), record -> {
                    if (record.kind() == FileRecord.Kind.UNSENT) {
                        Write write = Codec.decodeWrite(record.afterKey());
                        unsent.add(new Unsent(
                                record.key(), write.restored(record.time().shiftTo(now), now.wallOffsetNanos())));
                    }
                });
            }
        } catch (FormatException e) {
            Logger.getLogger("dev.ratelimit")
                    .errorf(
                            "A rate limit file needs a newer release, and is set aside as %s",
                            names.setAside(names.unsent(), "newer"));
            return List.of();
        }
        writes.restoreUnsent(unsent);
        return unsent;
    }
}
