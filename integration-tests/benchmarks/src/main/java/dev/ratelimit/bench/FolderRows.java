package dev.ratelimit.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What {@code store.directory} costs while calls run, and at the start. */
public final class FolderRows {
    /** Long enough for a compaction to fall into it. */
    private static final Duration ROUND = Duration.ofSeconds(11);

    private static final String ANSWER = "Seconds: ";

    private FolderRows() {}

    static void run(Options options) throws Exception {
        if (options.rows().contains(Row.FOLDER_LOAD)) {
            load(options);
        }
        if (options.rows().contains(Row.FOLDER)) {
            List<Series> all = new ArrayList<>(throughput(1, 10 * options.callers(), options));
            all.addAll(throughput(3, options.callers(), options));
            Result.save(Row.FOLDER, all, options);
        }
    }

    /** Each round has nodes of its own, or one side's saves would slow the other side too. */
    private static List<Series> throughput(int count, int keys, Options options) throws Exception {
        String[] callers = Work.callers(keys);
        Contender with = new Contender(Series.Role.OURS, "With a folder", length -> {
            Path folders = newFolders(options);
            Sample sample = round(OurNodes.saving(count, folders), callers, ROUND);
            delete(folders);
            return sample;
        });
        Contender without = new Contender(
                Series.Role.BASELINE, "Without", length -> round(OurNodes.saving(count, null), callers, ROUND));
        Path folders = newFolders(options);
        round(OurNodes.saving(count, folders), callers, options.warmUp().dividedBy(count == 1 ? 3 : 1));
        delete(folders);
        return Contender.alternate(variant(count, keys), List.of(with, without), options);
    }

    private static Sample round(Nodes started, String[] callers, Duration length) throws Exception {
        try (Nodes nodes = started) {
            Driver.eachOnce(nodes, Work.YEARLY, callers.length, i -> callers[i]).allAdmitted();
            Sample sample = ClusterRows.admitting(nodes, Work.YEARLY, callers).during(length);
            return new Sample(sample.value(), sample.p50Micros(), sample.p99Micros(), Double.NaN, sample.admitted());
        }
    }

    /** Every node gets a file with all the buckets, which is the most that a stop can leave. */
    private static void load(Options options) throws Exception {
        int keys = 10 * options.callers();
        Path saved = newFolders(options);
        try (Nodes nodes = OurNodes.saving(1, saved)) {
            Driver.eachOnce(nodes, Work.YEARLY, keys, i -> "caller-" + i).allAdmitted();
            Thread.sleep(5000);
            long before = Files.size(log(saved));
            Thread.sleep(5000);
            System.out.printf("%d bytes written in 5 idle seconds%n", Files.size(log(saved)) - before);
        }
        Path file = log(saved);
        System.out.printf("%d bytes for each bucket%n", Files.size(file) / keys);
        List<Series> all = new ArrayList<>();
        for (int count : List.of(1, 3)) {
            List<Sample> samples = new ArrayList<>();
            while (samples.size() < (count == 1 ? options.rounds() : 1)) {
                Path folders = newFolders(options);
                for (int node = 0; node < count; node++) {
                    Files.copy(
                            file,
                            Files.createDirectory(folders.resolve("" + node)).resolve(file.getFileName()));
                }
                samples.add(startInNewJvm(count, keys, folders, options));
                delete(folders);
            }
            all.add(new Series(variant(count, keys), Series.Role.OURS, Contender.US, samples));
        }
        delete(saved);
        Result.save(Row.FOLDER_LOAD, all, options);
    }

    private static Path log(Path folders) throws IOException {
        try (Stream<Path> files = Files.list(folders.resolve("0"))) {
            List<Path> logs =
                    files.filter(file -> file.toString().endsWith(".log")).toList();
            Sample.check(logs.size() == 1, "the log is being compacted");
            return logs.get(0);
        }
    }

    private static Sample startInNewJvm(int count, int keys, Path folders, Options options) throws Exception {
        Process jvm = Jvms.java(
                        options.jvmFlags(), FolderRows.class, List.of("" + count, "" + keys, folders.toString()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        Sample.check(jvm.waitFor() == 0, "the nodes did not load their buckets");
        double seconds = Double.parseDouble(output.substring(output.indexOf(ANSWER) + ANSWER.length()));
        return new Sample(seconds, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
    }

    /** Takes the number of nodes, the number of buckets and the folders, and prints how long the start took. */
    public static void main(String[] arguments) {
        try {
            int count = Integer.parseInt(arguments[0]);
            long start = System.nanoTime();
            OurNodes nodes = OurNodes.saving(count, Path.of(arguments[2]));
            double seconds = (System.nanoTime() - start) / 1e9;
            Sample.check(nodes.keys() >= Math.min(2, count) * Long.parseLong(arguments[1]), "buckets are missing");
            System.out.println(ANSWER + seconds);
        } catch (Exception | Error e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static String variant(int count, int keys) {
        return count + (count == 1 ? " node, " : " nodes, ") + Table.number(keys) + " buckets";
    }

    private static Path newFolders(Options options) throws IOException {
        return Files.createTempDirectory(Files.createDirectories(options.out()), "folders");
    }

    private static void delete(Path folders) throws IOException {
        try (Stream<Path> files = Files.walk(folders)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
