package dev.ratelimit.runtime.admin;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The latest change to each target. It never changes, and merging gives the same set in any order.
 *
 * <p>A change that has ended or was undone stays until a thousand others have ended, so that an old file or a node which has missed the end cannot bring it back.
 */
@SuppressWarnings("ArrayRecordComponent")
record ChangeSet(List<StoredChange> changes, byte[] bytes, long digest) {
    static final ChangeSet EMPTY = of(List.of());
    static final int MAX_ENDED = 1000;

    private static ChangeSet of(List<StoredChange> changes) {
        byte[] bytes = AdminCodec.encode(changes);
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        return new ChangeSet(changes, bytes, checksum.getValue());
    }

    ChangeSet with(List<StoredChange> more, long nowNanos) {
        Map<StoredChange.Target, StoredChange> latest = new TreeMap<>(StoredChange.Target.ORDER);
        Stream.concat(changes.stream(), more.stream())
                .forEach(
                        change -> latest.merge(change.target(), change, BinaryOperator.maxBy(StoredChange.PRECEDENCE)));
        latest.values().stream()
                .filter(change -> change.layersAt(nowNanos).isEmpty())
                .sorted(Comparator.comparingLong(StoredChange::untilNanos).reversed())
                .skip(MAX_ENDED)
                .toList()
                .forEach(oldest -> latest.remove(oldest.target()));
        List<StoredChange> merged = List.copyOf(latest.values());
        return merged.equals(changes) ? this : of(merged);
    }

    /** Each target's from the bottom up. */
    List<StoredChange> inForce(long nowNanos) {
        return changes.stream()
                .flatMap(change -> change.layersAt(nowNanos).stream())
                .toList();
    }

    Layers layers(StoredChange.Target target, long nowNanos) {
        return new Layers(
                latest(target).map(change -> change.layersAt(nowNanos)).orElse(List.of()));
    }

    /** The latest change to the target, even if it has ended. */
    Optional<StoredChange> latest(StoredChange.Target target) {
        return changes.stream().filter(change -> change.target().equals(target)).findFirst();
    }
}
