package dev.ratelimit.runtime.store.file;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.time.OccasionalWarning;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jboss.logging.Logger;

/** Merges a file into the running node, or sets it aside if it is damaged or too new. One thread at a time uses it. */
final class BucketLoader {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private final OccasionalWarning warnings = new OccasionalWarning("dev.ratelimit");
    private final BucketFolder folder;
    private final SavableBuckets buckets;
    private final SavableChanges changes;
    private final SteadyClock clock;

    /** Those of the file with which this node started. */
    private List<Integer> earlierMembers = List.of();

    BucketLoader(BucketFolder folder, SavableBuckets buckets, SavableChanges changes, SteadyClock clock) {
        this.folder = folder;
        this.buckets = buckets;
        this.changes = changes;
        this.clock = clock;
    }

    /**
     * Says whether the file is done with. Otherwise it is to be tried again later.
     *
     * @param again whether this node has the file's buckets already, but in another time than the cluster's
     */
    boolean load(Path path, boolean again) {
        try (BucketFile file = BucketFile.open(path)) {
            earlierMembers = again ? earlierMembers : file.header().members();
            return merge(file);
        } catch (StoreUnavailableException e) {
            warnings.warn(
                    "The rate limit cluster has not taken the buckets in " + path + ". This node tries again", null);
            return false;
        } catch (FormatException e) {
            return setAside(path, "newer", "needs a newer release (" + e.getMessage() + ")");
        } catch (StreamCorruptedException e) {
            return setAside(path, "damaged", "is damaged (" + e.getMessage() + ")");
        } catch (IOException | UncheckedIOException e) {
            warnings.warn("The rate limit file " + path + " cannot be read. This node tries again", e);
            return Files.notExists(path);
        }
    }

    private boolean merge(BucketFile file) {
        // The running nodes know better than the file, which would undo the resets and give-backs since it was saved.
        if (buckets.stillHoldsBucketsOf(earlierMembers)) {
            LOG.infof("The rate limit cluster still has the buckets that are saved in %s", folder.path());
            return true;
        }
        long now = clock.nanos();
        long shift = file.header().shiftTo(now, now + clock.ownWallOffsetNanos());
        changes.restoreChanges(file.header().changes(), shift);
        LongAdder count = new LongAdder();
        buckets.restore(file.buckets()
                .map(saved -> new SavedBucket(saved.key(), saved.state().restored(shift, now), saved.drained()))
                .filter(bucket -> !bucket.state().isExpired(now))
                .peek(bucket -> count.increment())
                .iterator());
        LOG.infof("Loaded %d rate limit buckets from %s", count.sum(), folder.path());
        return true;
    }

    private boolean setAside(Path path, String kind, String problem) {
        try {
            LOG.errorf(
                    "A file of rate limit buckets %s, and is set aside as %s. The node goes on without it",
                    problem, folder.rename(path, kind));
            return true;
        } catch (IOException e) {
            warnings.warn("The rate limit file " + path + " " + problem + ", and cannot be set aside", e);
            return false;
        }
    }
}
