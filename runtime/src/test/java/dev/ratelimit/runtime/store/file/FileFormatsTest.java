package dev.ratelimit.runtime.store.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.QuotaCount;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileFormatsTest {
    private static final List<SavedBucket> BUCKETS = List.of(
            new SavedBucket(
                    new BucketKey(1, 2),
                    new BucketState(300, 1300, List.of(new Level(3, 7, 1000)), new History(200, 2, List.of(5L, 9L), 0)),
                    false),
            new SavedBucket(
                    new BucketKey(3, 5),
                    new BucketState(
                            300,
                            900,
                            List.of(),
                            new History(200, 0, List.of(), 900),
                            new QuotaCounts(List.of(new QuotaCount(CalendarQuota.Unit.MONTH, 5000, 7))),
                            OpenCalls.NONE),
                    true));

    @TempDir
    Path folder;

    private static byte[] golden() throws IOException {
        try (InputStream in = FileFormatsTest.class.getResourceAsStream("format-1.bin")) {
            return in.readAllBytes();
        }
    }

    @Test
    void readsTheGoldenFileOfFormat1() throws IOException {
        try (FirstFormatFile file = FirstFormatFile.open(Files.write(folder.resolve("file"), golden()))) {
            assertThat(file.time()).isEqualTo(new SaveTime(400, 1_700_000_000_000_000_000L));
            assertThat(file.members()).containsExactly(11, -12);
            assertThat(file.buckets(file.time()))
                    .containsExactlyElementsOf(BUCKETS.stream()
                            .map(bucket -> new SavedBucket(
                                    bucket.key(),
                                    bucket.state().restored(0, file.time().wallNanos()),
                                    bucket.drained()))
                            .toList());
        }
    }

    @Test
    void aNodeFollowsTheGoldenFilesChange() throws IOException {
        Files.write(folder.resolve("buckets"), golden());
        try (SavingNode node = SavingNode.start(folder)) {
            assertThat(node.left("daily", "ann")).isEqualTo(1);
        }
    }

    @Test
    void noticesEveryCutAndEveryChangedByteInFormat1() throws IOException {
        Path file = folder.resolve("file");
        for (int i = 0; i < golden().length; i++) {
            Files.write(file, Arrays.copyOf(golden(), i));
            assertThatThrownBy(() -> FirstFormatFile.open(file)).isInstanceOf(IOException.class);

            byte[] changed = golden();
            changed[i] ^= 0x10;
            Files.write(file, changed);
            assertThatThrownBy(() -> FirstFormatFile.open(file))
                    .isInstanceOfAny(IOException.class, FormatException.class);
        }
    }

    private static FileRecord record(int number) {
        return FileRecord.of(
                FileRecord.Kind.BUCKET, new SaveTime(400, 500), new BucketKey(number, 2), new byte[] {1, 2, 3});
    }

    private List<Long> keysIn(byte[] bytes) throws IOException {
        List<Long> keys = new ArrayList<>();
        FileRecord.read(
                Files.write(folder.resolve("file"), bytes),
                record -> keys.add(record.key().high()));
        return keys;
    }

    @Test
    void aRecordOfFormat2HasTheDocumentedBytes() {
        assertThat(HexFormat.of().formatHex(record(7).toBytes()))
                .isEqualTo("b75a" + "00000024" + "01" + "0000000000000190" + "00000000000001f4" + "0000000000000007"
                        + "0000000000000002" + "010203" + "c11a42ee");
    }

    @Test
    void aChangedByteOrACutLosesOnlyTheRecordsThatItHits() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        IntStream.range(0, 4).forEach(number -> out.writeBytes(record(number).toBytes()));
        int size = out.size() / 4;

        for (int i = 0; i < out.size(); i++) {
            long hit = i / size;
            byte[] changed = out.toByteArray();
            changed[i] ^= 0x10;
            assertThat(keysIn(changed))
                    .isEqualTo(LongStream.range(0, 4)
                            .filter(key -> key != hit)
                            .boxed()
                            .toList());
            assertThat(keysIn(Arrays.copyOf(out.toByteArray(), i)))
                    .isEqualTo(LongStream.range(0, hit).boxed().toList());
        }
    }
}
