package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One record of a file of format 2. Each can be found, checked and understood without the others. docs/internals/formats.md has the bytes. */
@SuppressWarnings("ArrayRecordComponent")
record FileRecord(Kind kind, SaveTime time, byte[] value) {
    private static final int VERSION = 2;

    /** Each is stored as its position here. */
    private static final List<Kind> KINDS = List.of(Kind.VERSION, Kind.BUCKET, Kind.CHANGES, Kind.MEMBERS, Kind.UNSENT);

    private static final short MARK = (short) 0xB75A;
    private static final int HEAD_BYTES = Short.BYTES + Integer.BYTES;
    private static final int FIXED_BYTES = 1 + 2 * Long.BYTES;
    private static final int MAX_BYTES = 1 << 24;
    private static final int BUFFER_BYTES = 1 << 16;

    enum Kind {
        VERSION,
        BUCKET,
        CHANGES,
        MEMBERS,
        UNSENT
    }

    /** The first record of each file. */
    static FileRecord version(SaveTime time) {
        return new FileRecord(Kind.VERSION, time, new byte[] {VERSION});
    }

    static FileRecord of(Kind kind, SaveTime time, BucketKey key, byte[] bytes) {
        return new FileRecord(
                kind,
                time,
                ByteBuffer.allocate(BucketKey.BYTES + bytes.length)
                        .putLong(key.high())
                        .putLong(key.low())
                        .put(bytes)
                        .array());
    }

    BucketKey key() {
        return BucketKey.of(value);
    }

    byte[] afterKey() {
        return Arrays.copyOfRange(value, BucketKey.BYTES, value.length);
    }

    byte[] toBytes() {
        int length = FIXED_BYTES + value.length;
        ByteBuffer out = ByteBuffer.allocate(HEAD_BYTES + length + Integer.BYTES)
                .putShort(MARK)
                .putInt(length)
                .put((byte) KINDS.indexOf(kind))
                .putLong(time.nanos())
                .putLong(time.wallNanos())
                .put(value);
        return out.putInt(checksum(out.array(), HEAD_BYTES, length)).array();
    }

    /**
     * Passes on the records that are whole, and returns the number of damaged places. A last record that is cut short is no damage: a
     * kill leaves one.
     *
     * @throws FormatException if the file needs a newer release
     */
    static int read(Path file, Consumer<FileRecord> records) throws IOException {
        int damaged = 0;
        boolean skipping = false;
        try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()), BUFFER_BYTES)) {
            byte[] head = new byte[HEAD_BYTES];
            for (in.mark(2 * MAX_BYTES); in.readNBytes(head, 0, HEAD_BYTES) == HEAD_BYTES; in.mark(2 * MAX_BYTES)) {
                ByteBuffer fields = ByteBuffer.wrap(head);
                int length = fields.getShort() == MARK ? fields.getInt() : 0;
                FileRecord record = length < FIXED_BYTES || length > MAX_BYTES
                        ? null
                        : parse(in.readNBytes(length + Integer.BYTES), length);
                if (record == null) {
                    in.reset();
                    in.skipNBytes(1);
                } else {
                    damaged += skipping ? 1 : 0;
                    records.accept(record);
                }
                skipping = record == null;
            }
        }
        return damaged;
    }

    private static @Nullable FileRecord parse(byte[] bytes, int length) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < length + Integer.BYTES || in.getInt(length) != checksum(bytes, 0, length)) {
            return null;
        }
        int kind = Byte.toUnsignedInt(in.get());
        if (kind >= KINDS.size() || (KINDS.get(kind) == Kind.VERSION && bytes[FIXED_BYTES] > VERSION)) {
            throw new FormatException("its format is later than " + VERSION);
        }
        return new FileRecord(
                KINDS.get(kind),
                new SaveTime(in.getLong(), in.getLong()),
                Arrays.copyOfRange(bytes, FIXED_BYTES, length));
    }

    private static int checksum(byte[] bytes, int offset, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, offset, length);
        return (int) checksum.getValue();
    }
}
