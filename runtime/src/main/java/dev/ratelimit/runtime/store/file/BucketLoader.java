package dev.ratelimit.runtime.store.file;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.time.OccasionalWarning;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jboss.logging.Logger;

/**
 * Merges the files of earlier runs into the running node, and deletes them later. A bucket that is loaded into a cluster is on no
 * disk until its owners have saved it. One thread at a time uses it, but any may ask {@link #mayLackBuckets}.
 */
final class BucketLoader {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final long TRY_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final OccasionalWarning warnings = new OccasionalWarning("dev.ratelimit");
    private final FolderFiles names;
    private final SavableBuckets buckets;
    private final SavableChanges changes;
    private final SteadyClock clock;
    private final Runnable meanwhile;
    private final List<List<Path>> toLoad = new CopyOnWriteArrayList<>();
    private final List<List<Path>> loaded = new ArrayList<>();
    private long nextTrySystemNanos = System.nanoTime();

    /** The size of the cluster in the last run whose buckets the cluster lacked. */
    private volatile int earlierNodes;

    /** The logs that this process has written while it was alone. No other node has their calls. */
    private final Set<List<Path>> writtenAlone = new HashSet<>();

    /** @param meanwhile runs for each record */
    BucketLoader(
            FolderFiles names, SavableBuckets buckets, SavableChanges changes, SteadyClock clock, Runnable meanwhile)
            throws IOException {
        this.meanwhile = meanwhile;
        this.names = names;
        this.buckets = buckets;
        this.changes = changes;
        this.clock = clock;
        toLoad.addAll(names.runs());
    }

    /** How many nodes the cluster had when this node last ran. */
    int earlierNodes() {
        return earlierNodes;
    }

    boolean mayLackBuckets() {
        return !toLoad.isEmpty();
    }

    /** Tries the files that are still to load, but not too often. Says whether any was loaded. */
    boolean load() {
        if (toLoad.isEmpty() || System.nanoTime() - nextTrySystemNanos < 0) {
            return false;
        }
        int before = loaded.size();
        toLoad.removeAll(toLoad.stream().filter(this::load).toList());
        nextTrySystemNanos = System.nanoTime() + TRY_AGAIN_NANOS;
        return loaded.size() > before;
    }

    /** This node has these buckets already, but in another time than the cluster's. The wait gives the merge time to begin. */
    void loadAgainAfterJump(List<Path> thisRun) {
        toLoad.addAll(loaded);
        loaded.clear();
        if (!thisRun.isEmpty()) {
            toLoad.add(thisRun);
            writtenAlone.add(thisRun);
        }
        nextTrySystemNanos = System.nanoTime() + TRY_AGAIN_NANOS;
    }

    void deleteLoaded() throws IOException {
        for (; !loaded.isEmpty(); loaded.remove(0)) {
            for (Path file : loaded.get(0)) {
                Files.deleteIfExists(file);
            }
        }
    }

    /** Says whether the files are done with. */
    private boolean load(List<Path> files) {
        Path first = files.get(0);
        try (SavedRun run =
                FolderFiles.isFirstFormat(first) ? FirstFormatFile.open(first) : new LoggedRun(files, meanwhile)) {
            if (!writtenAlone.contains(files) && buckets.stillHoldsBucketsOf(run.members())) {
                LOG.infof("The rate limit cluster still has the buckets that are saved in %s", names.folder());
                earlierNodes = 0;
            } else {
                earlierNodes = run.members().size();
                merge(run);
            }
            loaded.add(files);
            return true;
        } catch (StoreUnavailableException e) {
            warnings.warn(
                    "The rate limit cluster has not taken the buckets in " + first + ". This node tries again", null);
            return false;
        } catch (FormatException e) {
            return setAside(files, "newer", "needs a newer release (" + e.getMessage() + ")");
        } catch (StreamCorruptedException e) {
            return setAside(files, "damaged", "is damaged (" + e.getMessage() + ")");
        } catch (IOException | UncheckedIOException e) {
            warnings.warn("The rate limit file " + first + " cannot be read. This node tries again", e);
            return files.stream().allMatch(Files::notExists);
        }
    }

    private void merge(SavedRun run) {
        SaveTime now = SaveTime.now(clock);
        run.restoreChanges(changes, now);
        LongAdder count = new LongAdder();
        buckets.restore(run.buckets(now)
                .filter(bucket -> !bucket.state().isExpired(now.nanos()))
                .peek(bucket -> {
                    count.increment();
                    meanwhile.run();
                })
                .iterator());
        LOG.infof("Loaded %d rate limit buckets from %s", count.sum(), names.folder());
    }

    private boolean setAside(List<Path> files, String reason, String problem) {
        try {
            for (Path file : files) {
                LOG.errorf(
                        "A file of rate limit buckets %s, and is set aside as %s. The node goes on without it",
                        problem, names.setAside(file, reason));
            }
            return true;
        } catch (IOException e) {
            warnings.warn("The rate limit file " + files.get(0) + " " + problem + ", and cannot be set aside", e);
            return false;
        }
    }
}
