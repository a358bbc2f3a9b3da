package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.time.OccasionalWarning;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Loads a folder at the start, and then saves all of this node's buckets to it every five seconds and at the end.
 *
 * <p>Saving has a thread of its own and only reads the store, so no call waits for it. A file has each bucket as it was at some
 * moment of the save. The monitor guards all fields, and makes the last save wait for one that is under way.
 *
 * <p>A bucket that is loaded into a cluster, or that moves, is on no disk until its new owners have saved. So the file that had
 * it is kept for another round.
 *
 * <p>When a node that started alone meets an older cluster, its time jumps forward and its buckets seem to have refilled. It
 * then loads its files from before the jump again. A save during which the time jumped has two times in it, and is dropped.
 */
public final class BucketSaver implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration TICK = Duration.ofMillis(250);
    private static final long SAVE_EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A round, a tick and this stay within the ten seconds that a crash may lose. */
    private static final long LONGEST_SAVE_NANOS = TimeUnit.MILLISECONDS.toNanos(4500);

    private static final long LEAST_JUMP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** After a jump, this is also the time for the merge to begin. */
    private static final long LOAD_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final PeriodicTasks thread = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-saves", true));
    private final OccasionalWarning warnings = new OccasionalWarning("dev.ratelimit");
    private final BucketFolder folder;
    private final SavableBuckets buckets;
    private final SavableChanges changes;
    private final SteadyClock clock;
    private final BucketLoader loader;
    private final List<Path> toLoad = new ArrayList<>();

    /** The kept files that need no loading, each with the count of {@link #settledSaves} when it came here. */
    private final Map<Path, Long> toDelete = new HashMap<>();

    private long settledSaves;
    private List<Integer> savedMembers = List.of();
    private long caughtUpNanos;
    private boolean hasJumped;
    private long nextSaveSystemNanos;
    private long nextLoadSystemNanos;
    private boolean stopped;
    private boolean closed;

    private BucketSaver(BucketFolder folder, SavableBuckets buckets, SavableChanges changes, SteadyClock clock) {
        this.folder = folder;
        this.buckets = buckets;
        this.changes = changes;
        this.clock = clock;
        this.loader = new BucketLoader(folder, buckets, changes, clock);
        this.caughtUpNanos = clock.caughtUpNanos();
    }

    /** Returns once the folder's files are loaded, or have to wait for the cluster. */
    public static BucketSaver start(
            BucketFolder folder, SavableBuckets buckets, SavableChanges changes, SteadyClock clock) {
        BucketSaver saver = new BucketSaver(folder, buckets, changes, clock);
        saver.loadFolder();
        saver.thread.every(TICK, saver::tick);
        return saver;
    }

    private synchronized void loadFolder() {
        try {
            toLoad.addAll(folder.kept());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        load();
        nextSaveSystemNanos = System.nanoTime() + SAVE_EVERY_NANOS;
    }

    private synchronized void tick() {
        if (stopped) {
            return;
        }
        long now = System.nanoTime();
        try {
            noticeJump();
            if (now - nextSaveSystemNanos >= 0) {
                nextSaveSystemNanos = now + SAVE_EVERY_NANOS;
                saveRound();
            }
        } catch (IOException e) {
            warnings.warn(failure(e), null);
        }
        if (System.nanoTime() - now > LONGEST_SAVE_NANOS) {
            warnings.warn(
                    "Saving rate limit buckets to " + folder.path()
                            + " is so slow that a crash can lose more than ten seconds",
                    null);
        }
        if (!toLoad.isEmpty() && now - nextLoadSystemNanos >= 0 && buckets.isSettled()) {
            load();
        }
    }

    private void load() {
        for (Path file : List.copyOf(toLoad)) {
            if (loader.load(file, hasJumped)) {
                toLoad.remove(file);
                if (Files.exists(file)) {
                    toDelete.put(file, settledSaves);
                }
            }
        }
        nextLoadSystemNanos = System.nanoTime() + LOAD_AGAIN_NANOS;
    }

    private void noticeJump() throws IOException {
        long caughtUp = clock.caughtUpNanos();
        if (caughtUp - caughtUpNanos > LEAST_JUMP_NANOS) {
            hasJumped = true;
            toLoad.addAll(toDelete.keySet());
            toDelete.clear();
            folder.keepCurrent().ifPresent(toLoad::add);
            nextLoadSystemNanos = System.nanoTime() + LOAD_AGAIN_NANOS;
        }
        caughtUpNanos = caughtUp;
    }

    /** Deletes first, so that a kept file cannot take the room that would let it go. */
    private void saveRound() throws IOException {
        deleteKeptBefore(settledSaves);
        boolean settled = buckets.isSettled();
        List<Integer> members = settled ? buckets.members() : List.of();
        if (!members.equals(savedMembers)) {
            folder.keepCurrent().ifPresent(file -> toDelete.put(file, settledSaves));
            savedMembers = members;
        }
        if (save(members) && settled) {
            settledSaves++;
        }
    }

    private boolean save(List<Integer> members) throws IOException {
        long now = clock.nanos();
        BucketFile.Header header =
                new BucketFile.Header(now, now + clock.ownWallOffsetNanos(), members, changes.savedChanges());
        return folder.replaceCurrent(
                out -> BucketFile.write(out, header, buckets::forEach),
                () -> clock.caughtUpNanos() - caughtUpNanos <= LEAST_JUMP_NANOS);
    }

    private void deleteKeptBefore(long saves) throws IOException {
        for (Map.Entry<Path, Long> kept : Map.copyOf(toDelete).entrySet()) {
            if (kept.getValue() < saves) {
                Files.deleteIfExists(kept.getKey());
                toDelete.remove(kept.getKey());
            }
        }
    }

    private String failure(IOException cause) {
        return "Rate limit buckets cannot be saved to %s (%s). Limits still apply, and the last good file stays"
                .formatted(folder.path(), BucketFolder.describe(cause));
    }

    /** Ends the rounds, which must come before the store closes. */
    public void stop() {
        thread.close();
        synchronized (this) {
            stopped = true;
        }
    }

    /** Saves for the last time, which must come after the store has closed. */
    @Override
    public void close() {
        stop();
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            try {
                noticeJump();
                if (save(buckets.isSettled() ? buckets.members() : List.of())) {
                    deleteKeptBefore(Long.MAX_VALUE);
                }
            } catch (IOException e) {
                LOG.error(failure(e));
            }
        }
    }
}
