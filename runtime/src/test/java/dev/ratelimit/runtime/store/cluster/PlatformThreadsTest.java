package dev.ratelimit.runtime.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

/** To run it from a build on Java 17, name a newer JDK's {@code bin/java} with {@code -Djvm}. */
@EnabledForJreRange(min = JRE.JAVA_21)
class PlatformThreadsTest {

    @Test
    void aClusterStartsNoVirtualThread(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("threads.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.VirtualThreadStart");
            recording.start();
            try (TestCluster cluster = TestCluster.start(2)) {
                Calls.spend(cluster, 0, 20, 1);
                cluster.isolate(1);
                cluster.heal();
            }
            recording.dump(file);
        }

        assertThat(RecordingFile.readAllEvents(file).stream()
                        .filter(event -> event.getEventType().getName().equals("jdk.VirtualThreadStart"))
                        .map(event -> event.getThread().getJavaName().replaceAll("\\d+", ""))
                        .distinct())
                .isEmpty();
    }
}
