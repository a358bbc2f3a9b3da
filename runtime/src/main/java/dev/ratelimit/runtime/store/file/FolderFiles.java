package dev.ratelimit.runtime.store.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** The names of the files in a node's folder. docs/internals/formats.md lists them. */
record FolderFiles(Path folder) {
    private static final Pattern LOG = Pattern.compile("buckets-(\\d{1,18})-(\\d{1,18})\\.log");
    private static final Pattern FIRST_FORMAT = Pattern.compile("buckets(\\.kept-\\d+)?");

    Path log(long run, long number) {
        return folder.resolve("buckets-" + run + "-" + number + ".log");
    }

    Path unsent() {
        return folder.resolve("unsent");
    }

    static boolean isFirstFormat(Path file) {
        return FIRST_FORMAT.matcher(file.getFileName().toString()).matches();
    }

    /** The files of each earlier run, in the order in which they were written. */
    List<List<Path>> runs() throws IOException {
        List<List<Path>> runs = new ArrayList<>();
        list().stream().filter(FolderFiles::isFirstFormat).forEach(file -> runs.add(List.of(file)));
        runs.addAll(list().stream()
                .filter(file -> number(file, 1) > 0)
                .sorted(Comparator.comparingLong(file -> number(file, 2)))
                .collect(Collectors.groupingBy(file -> number(file, 1), TreeMap::new, Collectors.toList()))
                .values());
        return runs;
    }

    long lastRun() throws IOException {
        return list().stream().mapToLong(file -> number(file, 1)).max().orElse(0);
    }

    /** Gives a file a name under which it is never read or deleted. */
    Path setAside(Path file, String reason) throws IOException {
        for (int number = 1; ; number++) {
            Path aside = folder.resolve(file.getFileName() + "." + reason + "-" + number);
            if (!Files.exists(aside)) {
                return Files.move(file, aside);
            }
        }
    }

    /** Puts the names on the disk. */
    void sync() {
        try (FileChannel names = FileChannel.open(folder, StandardOpenOption.READ)) {
            names.force(true);
        } catch (IOException e) {
            Logger.getLogger("dev.ratelimit").debug("Not every system can sync a folder", e);
        }
    }

    private List<Path> list() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    /** 0 unless the file is a log. */
    private static long number(Path file, int which) {
        Matcher name = LOG.matcher(file.getFileName().toString());
        return name.matches() ? Long.parseLong(name.group(which)) : 0;
    }
}
