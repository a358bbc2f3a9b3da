package dev.ratelimit.runtime.store.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One node's folder: its lock, and the names of its files. The current file is only ever replaced by a complete one. A
 * <em>kept</em> file is an earlier one that may still be needed, and is loaded at the next start too.
 */
public final class BucketFolder implements AutoCloseable {
    static final String CURRENT = "buckets";
    static final String UNFINISHED = CURRENT + ".new";

    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final String PROPERTY = "quarkus.rate-limit.store.directory";
    private static final String KEPT = "kept";

    /**
     * Closing any channel to a file drops the whole process's lock on it. So a second node in this JVM must fail on the
     * first of these, before it opens the one that keeps other processes out.
     */
    private static final List<String> LOCKS = List.of("jvm.lock", "process.lock");

    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final Path path;
    private final Deque<FileChannel> locks = new ArrayDeque<>();

    private BucketFolder(Path path) {
        this.path = path;
    }

    /**
     * Creates the folder if it is missing, locks it, and keeps its current file.
     *
     * @throws ConfigurationException if it cannot be used
     */
    public static BucketFolder open(Path path) {
        String problem;
        try {
            BucketFolder folder = openIfFree(path);
            if (folder != null) {
                return folder;
            }
            problem = "another node is using the folder. Give each node a folder of its own";
        } catch (FileAlreadyExistsException e) {
            problem = describe(e) + ". Name a folder";
        } catch (IOException e) {
            problem = Files.isDirectory(path) && !Files.isWritable(path)
                    ? "the folder is read-only. Give this user write access, or name another folder"
                    : "the folder cannot be used (" + describe(e) + "). Name a folder that this user can write to";
        }
        throw new ConfigurationException(PROPERTY + "=" + path + ": " + problem, Set.of(PROPERTY));
    }

    /** Opens the folder in {@code parent} with the lowest number, from 0, that no running node has locked. */
    public static BucketFolder openFirstFree(Path parent) throws IOException {
        for (int number = 0; ; number++) {
            BucketFolder folder = openIfFree(parent.resolve(Integer.toString(number)));
            if (folder != null) {
                return folder;
            }
        }
    }

    /** Null if another node has locked it. */
    private static @Nullable BucketFolder openIfFree(Path path) throws IOException {
        BucketFolder folder = new BucketFolder(path.toAbsolutePath());
        boolean ready = false;
        try {
            ready = folder.prepare();
            return ready ? folder : null;
        } finally {
            if (!ready) {
                folder.close();
            }
        }
    }

    /** False if another node has locked the folder. */
    private boolean prepare() throws IOException {
        if (!Files.isDirectory(path)) {
            Files.createDirectories(path);
        }
        if (!Files.isWritable(path)) {
            throw new AccessDeniedException(path.toString());
        }
        for (String name : LOCKS) {
            if (!lock(name)) {
                return false;
            }
        }
        keepCurrent();
        return true;
    }

    private boolean lock(String name) throws IOException {
        FileChannel channel = FileChannel.open(path.resolve(name), CREATE, WRITE);
        locks.push(channel);
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            return false;
        }
    }

    public static String describe(IOException e) {
        if (e instanceof FileAlreadyExistsException inTheWay) {
            return inTheWay.getFile() + " is a file";
        }
        return e instanceof AccessDeniedException ? e.getMessage() + ": Permission denied" : "" + e.getMessage();
    }

    public Path path() {
        return path;
    }

    /** Oldest first. */
    List<Path> kept() throws IOException {
        return numbered(KEPT);
    }

    /** Gives the current file, if there is one, a name under which no save replaces it. */
    Optional<Path> keepCurrent() throws IOException {
        Path current = path.resolve(CURRENT);
        return Files.exists(current) ? Optional.of(rename(current, KEPT)) : Optional.empty();
    }

    /** Never replaces a file. */
    Path rename(Path file, String kind) throws IOException {
        long last =
                numbered(kind).stream().mapToLong(BucketFolder::number).max().orElse(0);
        return Files.move(file, path.resolve(CURRENT + "." + kind + "-" + (last + 1)));
    }

    /** Replaces the current file, if the new one is complete on the disk and then still wanted. */
    boolean replaceCurrent(Content content, BooleanSupplier wanted) throws IOException {
        Path unfinished = path.resolve(UNFINISHED);
        try {
            // Unlike a channel, this stream also works on a thread that has been interrupted, as at shutdown.
            try (FileOutputStream out = new FileOutputStream(unfinished.toFile())) {
                content.writeTo(out);
                out.getFD().sync();
            }
            if (!wanted.getAsBoolean()) {
                return false;
            }
            Files.move(unfinished, path.resolve(CURRENT), StandardCopyOption.ATOMIC_MOVE);
            syncNames();
            return true;
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    private void syncNames() {
        try (FileChannel names = FileChannel.open(path, READ)) {
            names.force(true);
        } catch (IOException e) {
            LOG.debug("Not every system can sync a folder", e);
        }
    }

    private List<Path> numbered(String kind) throws IOException {
        try (Stream<Path> files = Files.list(path)) {
            return files.filter(file -> file.getFileName().toString().matches(CURRENT + "\\." + kind + "-\\d{1,18}"))
                    .sorted(Comparator.comparingLong(BucketFolder::number))
                    .toList();
        }
    }

    private static long number(Path file) {
        String name = file.toString();
        return Long.parseLong(name.substring(name.lastIndexOf('-') + 1));
    }

    @Override
    public void close() {
        while (!locks.isEmpty()) {
            try {
                locks.pop().close();
            } catch (IOException e) {
                LOG.debug("A lock file did not close", e);
            }
        }
    }
}
