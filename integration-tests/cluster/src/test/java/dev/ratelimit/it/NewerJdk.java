package dev.ratelimit.it;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a JDK with virtual threads. */
final class NewerJdk {

    static final String PROPERTY = "newer.jdk";
    private static final int FIRST_WITH_VIRTUAL_THREADS = 21;

    private NewerJdk() {}

    /** The one that the property names, or else the running JDK, or else one installed beside it. */
    static Optional<Path> find() throws IOException {
        String named = System.getProperty(PROPERTY);
        if (named != null) {
            return Optional.of(Path.of(named).toAbsolutePath());
        }
        Path running = Path.of(System.getProperty("java.home"));
        try (Stream<Path> siblings = Files.list(running.getParent())) {
            return Stream.concat(Stream.of(running), siblings.sorted())
                    .filter(NewerJdk::hasVirtualThreads)
                    .findFirst();
        }
    }

    private static boolean hasVirtualThreads(Path home) {
        Properties release = new Properties();
        try (Reader reader = Files.newBufferedReader(home.resolve("release"))) {
            release.load(reader);
        } catch (IOException notAJdk) {
            return false;
        }
        Matcher feature = Pattern.compile("\\d+").matcher(release.getProperty("JAVA_VERSION", ""));
        return feature.find() && Integer.parseInt(feature.group()) >= FIRST_WITH_VIRTUAL_THREADS;
    }
}
