package dev.ratelimit.runtime.store.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BucketFileTest {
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
                            new QuotaCounts(List.of(new QuotaCounts.Count(CalendarQuota.Unit.MONTH, 5000, 7))),
                            OpenCalls.NONE),
                    true));

    @TempDir
    Path folder;

    private static byte[] golden() throws IOException {
        try (InputStream in = BucketFileTest.class.getResourceAsStream("format-1.bin")) {
            return in.readAllBytes();
        }
    }

    @Test
    void readsAndWritesTheGoldenFile() throws IOException {
        try (BucketFile file = BucketFile.open(Files.write(folder.resolve("file"), golden()))) {
            assertThat(file.header().savedNanos()).isEqualTo(400);
            assertThat(file.header().wallNanos()).isEqualTo(1_700_000_000_000_000_000L);
            assertThat(file.header().members()).containsExactly(11, -12);
            assertThat(file.buckets()).containsExactlyElementsOf(BUCKETS);

            ByteArrayOutputStream written = new ByteArrayOutputStream();
            BucketFile.write(written, file.header(), BUCKETS::forEach);
            assertThat(written.toByteArray()).isEqualTo(golden());
        }
    }

    @Test
    void aNodeFollowsTheGoldenFilesChange() throws IOException {
        Files.write(folder.resolve(BucketFolder.CURRENT), golden());
        try (SavingNode node = SavingNode.start(folder)) {
            assertThat(node.left("daily", "ann")).isEqualTo(1);
        }
    }

    @Test
    void noticesEveryCutAndEveryChangedByte() throws IOException {
        Path file = folder.resolve("file");
        for (int i = 0; i < golden().length; i++) {
            Files.write(file, Arrays.copyOf(golden(), i));
            assertThatThrownBy(() -> BucketFile.open(file)).isInstanceOf(IOException.class);

            byte[] changed = golden();
            changed[i] ^= 0x10;
            Files.write(file, changed);
            assertThatThrownBy(() -> BucketFile.open(file)).isInstanceOfAny(IOException.class, FormatException.class);
        }
    }
}
