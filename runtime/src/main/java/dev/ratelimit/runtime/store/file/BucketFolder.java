package dev.ratelimit.runtime.store.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One node's folder, locked against other nodes. */
public final class BucketFolder implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final String PROPERTY = "quarkus.rate-limit.store.directory";

    /**
     * Closing any channel to a file drops the whole process's lock on it. So a second node in this JVM must fail on the
     * first of these, before it opens the one that keeps other processes out.
     */
    private static final List<String> LOCKS = List.of("jvm.lock", "process.lock");

    private final Path path;
    private final Deque<FileChannel> locks = new ArrayDeque<>();

    private BucketFolder(Path path) {
        this.path = path;
    }

    /**
     * Creates the folder if it is missing, and locks it.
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
