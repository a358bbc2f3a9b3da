package dev.ratelimit.runtime.store.file;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files to which one run of a node appends. A later record of a bucket replaces an earlier one. To compact the log, the node
 * begins the next file, appends everything, and then deletes the files before it. So whenever it is killed, the files are complete
 * together. One thread at a time uses it.
 */
final class BucketLog implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final FolderFiles names;
    private final long run;
    private final List<Path> files = new ArrayList<>();
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream(2 * BUFFER_BYTES);

    /** Unlike a channel, this stream also works on a thread that has been interrupted, as at shutdown. */
    private @Nullable FileOutputStream out;

    private long nextFile = 1;
    private long records;
    private boolean unsynced;

    BucketLog(FolderFiles names, long run) {
        this.names = names;
        this.run = run;
    }

    /** Oldest first. */
    List<Path> files() {
        return List.copyOf(files);
    }

    /** In the newest file. */
    long records() {
        return records;
    }

    void beginFile(SaveTime time) throws IOException {
        close();
        Path file = names.log(run, nextFile);
        out = new FileOutputStream(file.toFile(), true);
        files.add(file);
        nextFile++;
        records = 0;
        names.sync();
        append(FileRecord.version(time));
    }

    /** @throws UncheckedIOException after which any of the records since the last {@link #sync} may be lost */
    void append(FileRecord record) {
        try {
            if (out == null) {
                beginFile(record.time());
            }
            buffer.writeBytes(record.toBytes());
            records++;
            unsynced = true;
            if (buffer.size() >= BUFFER_BYTES) {
                flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void sync() throws IOException {
        if (unsynced && out != null) {
            flush();
            out.getFD().sync();
            unsynced = false;
        }
    }

    void deleteEarlierFiles() throws IOException {
        while (files.size() > 1) {
            Files.deleteIfExists(files.get(0));
            files.remove(0);
        }
    }

    private void flush() throws IOException {
        try {
            buffer.writeTo(requireNonNull(out));
        } finally {
            buffer.reset();
        }
    }

    @Override
    @SuppressWarnings("try")
    public void close() throws IOException {
        try (FileOutputStream open = out) {
            sync();
        } finally {
            out = null;
        }
    }
}
