package dev.ratelimit.runtime.store.file;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.OccasionalWarning;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Loads a folder at the start, and then appends what has changed to a {@link BucketLog} twice a second and at the end.
 *
 * <p>Saving has a thread of its own and only reads the store, so no call waits for it. The monitor guards all fields, and makes the
 * last save wait for one that is under way.
 *
 * <p>A bucket that moves to other nodes is on no disk until they have saved it. So in a cluster, files are deleted only after
 * nothing has moved for a while.
 *
 * <p>When a node that started alone meets an older cluster, its time jumps forward and its buckets seem to have refilled. It
 * then begins a new log, and loads the one from before the jump.
 */
public final class BucketSaver implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration EVERY = Duration.ofMillis(500);
    private static final long LEAST_JUMP_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long LONGEST_START_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A log is compacted when it has this many records for each bucket, and some to spare. */
    private static final int RECORDS_PER_BUCKET = 3;

    private static final int SPARE_RECORDS = 10_000;
    private static final int STEPS_PER_LOOK_AT_THE_TIME = 1024;

    /** What there is to save. */
    public record Contents(SavableBuckets buckets, SavableWrites writes, SavableChanges changes) {}

    private final PeriodicTasks thread = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-saves", true));
    private final OccasionalWarning warnings = new OccasionalWarning("dev.ratelimit");
    private final FolderFiles names;
    private final SavableBuckets buckets;
    private final SavableChanges changes;
    private final SteadyClock clock;
    private final BucketLoader loader;
    private final UnsentFile unsent;
    private final SavableBuckets.Changed changed;
    private BucketLog log;
    private long run;

    /** The time of the latest round. */
    private SaveTime time;

    private final long startedSystemNanos = System.nanoTime();
    private volatile int mostNodes;
    private long caughtUpNanos;
    private long roundSystemNanos = System.nanoTime();
    private long calmSinceSystemNanos = System.nanoTime();
    private long retrySystemNanos = System.nanoTime();
    private List<Integer> members = List.of();
    private byte @Nullable [] savedChanges;
    private @Nullable List<Integer> savedMembers;

    /** Whether the newest file has every bucket. */
    private boolean complete;

    private long compactAtRecords;
    private long steps;
    private boolean stopping;
    private boolean closed;

    private BucketSaver(FolderFiles names, Contents contents, SteadyClock clock) throws IOException {
        this.names = names;
        this.buckets = contents.buckets;
        this.changes = contents.changes;
        this.clock = clock;
        this.time = SaveTime.now(clock);
        this.caughtUpNanos = clock.caughtUpNanos();
        this.loader = new BucketLoader(names, buckets, changes, clock, this::saveMeanwhile);
        this.unsent = new UnsentFile(names, contents.writes);
        this.run = names.lastRun() + 1;
        this.log = new BucketLog(names, run);
        this.changed = buckets.trackChanges();
    }

    /** Returns once the folder's files are loaded, or have to wait for the cluster. */
    public static BucketSaver start(BucketFolder folder, Contents contents, SteadyClock clock) {
        try {
            BucketSaver saver = new BucketSaver(new FolderFiles(folder.path()), contents, clock);
            saver.loadFolder();
            saver.thread.every(EVERY, saver::round);
            return saver;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void loadFolder() {
        loader.load();
        attempt(this::saveChanges);
    }

    /** Whether a file has yet to be loaded. */
    public boolean mayLackBuckets() {
        return loader.mayLackBuckets();
    }

    /** Whether the cluster had more nodes before a restart, and those may still be starting. */
    public boolean awaitsNodes() {
        return Math.max(mostNodes, Math.max(1, buckets.members().size())) < loader.earlierNodes()
                && System.nanoTime() - startedSystemNanos < LONGEST_START_NANOS;
    }

    private synchronized void round() {
        if (closed) {
            return;
        }
        attempt(this::saveChanges);
        if (!stopping) {
            if (buckets.isSettled() && loader.load()) {
                calmSinceSystemNanos = System.nanoTime();
                attempt(this::saveChanges);
            }
            if (System.nanoTime() - retrySystemNanos >= 0) {
                attempt(this::compact);
            }
        }
    }

    private void saveChanges() throws IOException {
        long before = roundSystemNanos;
        roundSystemNanos = System.nanoTime();
        SaveTime now = SaveTime.now(clock);
        boolean jumped = hasJumped();
        caughtUpNanos = clock.caughtUpNanos();
        // Older records would be read by a wall clock that has since been set right.
        complete &= Math.abs(now.wallOffsetNanos() - time.wallOffsetNanos()) < LEAST_JUMP_NANOS;
        if (jumped) {
            beginRun(new SaveTime(time.nanos() + roundSystemNanos - before, now.wallNanos()));
        }
        time = now;
        appendChanged(Long.MAX_VALUE);
        appendChangesAndMembers();
        log.sync();
        unsent.update(now, closed);
        if (System.nanoTime() - roundSystemNanos > EVERY.toNanos() * 4) {
            warnings.warn(
                    "Saving rate limit buckets to " + names.folder()
                            + " is so slow that a crash can lose several seconds",
                    null);
        }
    }

    /** @param withoutJump this moment in the time from before the jump */
    private void beginRun(SaveTime withoutJump) throws IOException {
        try (BucketLog ended = log) {
            time = withoutJump;
            appendChanged(withoutJump.nanos());
            loader.loadAgainAfterJump(ended.files());
        } finally {
            log = new BucketLog(names, ++run);
            forgetWhatIsSaved();
        }
    }

    /** Takes all changes off the heap, also when the disk has no room for them. */
    private void appendChanged(long upToNanos) {
        List<UncheckedIOException> failure = new ArrayList<>(1);
        changed.drain(bucket -> {
            try {
                if (failure.isEmpty() && bucket.state().atNanos() <= upToNanos) {
                    append(bucket);
                }
            } catch (UncheckedIOException e) {
                failure.add(e);
            }
        });
        if (!failure.isEmpty()) {
            throw failure.get(0);
        }
    }

    /** To be called often during long work, so that a kill then loses no more than at other times. A jump of the time has to wait. */
    private void saveMeanwhile() {
        if (++steps % STEPS_PER_LOOK_AT_THE_TIME == 0
                && System.nanoTime() - roundSystemNanos > EVERY.toNanos()
                && !hasJumped()) {
            roundSystemNanos = System.nanoTime();
            time = new SaveTime(clock.nanos(), clock.nanos() + time.wallOffsetNanos());
            attempt(() -> {
                appendChanged(Long.MAX_VALUE);
                appendChangesAndMembers();
                log.sync();
            });
        }
    }

    private boolean hasJumped() {
        return clock.caughtUpNanos() - caughtUpNanos > LEAST_JUMP_NANOS;
    }

    private void append(SavedBucket bucket) {
        log.append(FileRecord.of(
                FileRecord.Kind.BUCKET, time, bucket.key(), Codec.encode(bucket.state(), bucket.drained())));
    }

    /** The members of a node that is stopping stay as they were: others may leave without handing over. */
    private void appendChangesAndMembers() {
        byte[] latest = changes.savedChanges();
        if (!Arrays.equals(latest, savedChanges)) {
            // Twice, or one damaged byte would undo them all.
            log.append(new FileRecord(FileRecord.Kind.CHANGES, time, latest));
            log.append(new FileRecord(FileRecord.Kind.CHANGES, time, latest));
            savedChanges = latest;
        }
        if (!stopping) {
            boolean settled = buckets.isSettled();
            List<Integer> present = settled ? buckets.members() : List.of();
            calmSinceSystemNanos = settled && present.equals(members) ? calmSinceSystemNanos : System.nanoTime();
            members = present;
            mostNodes = Math.max(mostNodes, present.size());
        }
        if (!members.equals(savedMembers)) {
            ByteBuffer ids = ByteBuffer.allocate(members.size() * Integer.BYTES);
            members.forEach(ids::putInt);
            log.append(new FileRecord(FileRecord.Kind.MEMBERS, time, ids.array()));
            savedMembers = members;
        }
    }

    private void compact() throws IOException {
        if (complete && log.files().size() == 1 && log.records() > compactAtRecords) {
            forgetWhatIsSaved();
            log.beginFile(time);
        }
        if (!complete) {
            appendAll();
        }
        boolean alone = members.size() <= 1 && buckets.isSettled() && (members.isEmpty() || stopping);
        if (complete && (alone || System.nanoTime() - calmSinceSystemNanos > CALM_NANOS)) {
            log.deleteEarlierFiles();
            loader.deleteLoaded();
        }
    }

    private void appendAll() throws IOException {
        complete = true;
        AtomicLong count = new AtomicLong();
        buckets.forEach(bucket -> {
            if (complete && !hasJumped() && !bucket.state().isExpired(time.nanos())) {
                append(bucket);
                count.incrementAndGet();
                saveMeanwhile();
            }
        });
        compactAtRecords = RECORDS_PER_BUCKET * count.get() + SPARE_RECORDS;
        saveChanges();
    }

    private void forgetWhatIsSaved() {
        complete = false;
        savedChanges = null;
        savedMembers = null;
    }

    private interface Step {
        void run() throws IOException;
    }

    private synchronized void attempt(Step step) {
        try {
            step.run();
        } catch (UncheckedIOException e) {
            failed(requireNonNull(e.getCause()));
        } catch (IOException e) {
            failed(e);
        }
    }

    /** Any record may be missing now, so all are written again. */
    private void failed(IOException cause) {
        forgetWhatIsSaved();
        retrySystemNanos = System.nanoTime() + RETRY_NANOS;
        String message =
                "Rate limit buckets cannot be saved to %s (%s). Limits still apply, and what was saved before stays"
                        .formatted(names.folder(), BucketFolder.describe(cause));
        if (closed) {
            LOG.error(message);
        } else {
            warnings.warn(message, null);
        }
    }

    /** To be called before the store closes, and loses its buckets. From then on only changes are saved. */
    public synchronized void beforeStoreCloses() {
        if (!stopping) {
            attempt(this::saveChanges);
            stopping = true;
            attempt(this::compact);
        }
    }

    /** Saves for the last time, which must come after the store has closed. */
    @Override
    @SuppressWarnings("try")
    public synchronized void close() {
        if (!closed) {
            closed = true;
            stopping = true;
            thread.close();
            attempt(() -> {
                // A jump of the time replaces the log meanwhile.
                try (Closeable latest = () -> log.close()) {
                    saveChanges();
                }
            });
        }
    }
}
