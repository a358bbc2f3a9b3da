package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** A file of buckets, open for reading, and how to write one. docs/internals/formats.md describes its bytes. */
record BucketFile(Header header, DataInputStream in) implements Closeable {
    private static final int MAGIC = 0x51524c42;
    private static final int VERSION = 1;
    private static final int BUFFER_BYTES = 1 << 16;

    /**
     * @param savedNanos the buckets' time when the save began
     * @param wallNanos the same moment by the node's wall clock, since 1970
     * @param members as {@link SavableBuckets#members}; none if buckets were on the move
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Header(long savedNanos, long wallNanos, List<Integer> members, byte[] changes) {
        /** What to add to the file's times to get those of a later run. A wall clock that went back counts as no time. */
        long shiftTo(long nowNanos, long nowWallNanos) {
            return nowNanos - Math.max(0, nowWallNanos - wallNanos) - savedNanos;
        }
    }

    private static Header readHeader(DataInputStream in) throws IOException {
        in.skipNBytes(2 * Integer.BYTES);
        long savedNanos = in.readLong();
        long wallNanos = in.readLong();
        List<Integer> members = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            members.add(in.readInt());
        }
        return new Header(savedNanos, wallNanos, members, in.readNBytes(in.readInt()));
    }

    /** Leaves out the buckets that are full again. */
    static void write(OutputStream file, Header header, Consumer<Consumer<SavedBucket>> buckets) throws IOException {
        CRC32C checksum = new CRC32C();
        DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER_BYTES));
        out.writeInt(MAGIC);
        out.writeInt(VERSION);
        out.writeLong(header.savedNanos);
        out.writeLong(header.wallNanos);
        out.writeInt(header.members.size());
        for (int member : header.members) {
            out.writeInt(member);
        }
        out.writeInt(header.changes.length);
        out.write(header.changes);
        try {
            buckets.accept(bucket -> {
                if (!bucket.state().isExpired(header.savedNanos)) {
                    write(out, bucket);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        out.writeShort(0);
        out.flush();
        out.writeInt((int) checksum.getValue());
        out.flush();
    }

    private static void write(OutputStream out, SavedBucket bucket) {
        byte[] state = Codec.encode(bucket.state().withoutCalls(), bucket.drained());
        try {
            out.write(ByteBuffer.allocate(Short.BYTES + BucketKey.BYTES + state.length)
                    .putShort((short) state.length)
                    .putLong(bucket.key().high())
                    .putLong(bucket.key().low())
                    .put(state)
                    .array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Checks the whole file first.
     *
     * @throws StreamCorruptedException if it is damaged
     * @throws FormatException if it needs a newer release
     */
    static BucketFile open(Path file) throws IOException {
        check(file);
        DataInputStream in =
                new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), BUFFER_BYTES));
        try {
            return new BucketFile(readHeader(in), in);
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

    /** To be read once. It throws {@link UncheckedIOException}, or {@link FormatException} for a newer release's state. */
    Stream<SavedBucket> buckets() {
        return Stream.iterate(next(), Objects::nonNull, previous -> next());
    }

    private @Nullable SavedBucket next() {
        try {
            byte[] state = new byte[in.readUnsignedShort()];
            if (state.length == 0) {
                return null;
            }
            BucketKey key = new BucketKey(in.readLong(), in.readLong());
            in.readFully(state);
            return new SavedBucket(key, Codec.decodeState(state), Codec.decodeDrained(state));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
