package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** A file of format 1, open for reading. It has all of a node's buckets, under one checksum. */
@SuppressWarnings("ArrayRecordComponent")
record FirstFormatFile(SaveTime time, @Override List<Integer> members, byte[] changes, DataInputStream in)
        implements SavedRun {
    private static final int MAGIC = 0x51524c42;
    private static final int VERSION = 1;
    private static final int BUFFER_BYTES = 1 << 16;

    private static FirstFormatFile readHeader(DataInputStream in) throws IOException {
        in.skipNBytes(2 * Integer.BYTES);
        SaveTime time = new SaveTime(in.readLong(), in.readLong());
        List<Integer> members = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            members.add(in.readInt());
        }
        return new FirstFormatFile(time, members, in.readNBytes(in.readInt()), in);
    }

    /**
     * Checks the whole file first.
     *
     * @throws StreamCorruptedException if it is damaged
     * @throws FormatException if it needs a newer release
     */
    static FirstFormatFile open(Path file) throws IOException {
        check(file);
        DataInputStream in =
                new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), BUFFER_BYTES));
        try {
            return readHeader(in);
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private static void check(Path file) throws IOException {
        CRC32C checksum = new CRC32C();
        try (DataInputStream in =
                new DataInputStream(new CheckedInputStream(new FileInputStream(file.toFile()), checksum))) {
            if (in.readInt() != MAGIC) {
                throw new StreamCorruptedException("it is not a file of buckets");
            }
            int version = in.readInt();
            if (version > VERSION) {
                throw new FormatException("it has format " + version);
            }
            byte[] buffer = new byte[BUFFER_BYTES];
            for (long left = Files.size(file) - 3 * Integer.BYTES; left > 0; left -= BUFFER_BYTES) {
                in.readFully(buffer, 0, (int) Math.min(left, BUFFER_BYTES));
            }
            if ((int) checksum.getValue() != in.readInt()) {
                throw new StreamCorruptedException("its checksum is wrong");
            }
        } catch (EOFException e) {
            throw new StreamCorruptedException("it is cut short");
        }
    }

    @Override
    public void restoreChanges(SavableChanges into, SaveTime now) {
        into.restoreChanges(changes, time.shiftTo(now));
    }

    @Override
    public Stream<SavedBucket> buckets(SaveTime now) {
        return Stream.iterate(next(now), Objects::nonNull, previous -> next(now));
    }

    private @Nullable SavedBucket next(SaveTime now) {
        try {
            byte[] state = new byte[in.readUnsignedShort()];
            if (state.length == 0) {
                return null;
            }
            BucketKey key = new BucketKey(in.readLong(), in.readLong());
            in.readFully(state);
            return time.restore(key, state, now);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
