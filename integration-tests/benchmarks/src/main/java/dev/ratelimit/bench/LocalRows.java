package dev.ratelimit.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Mode;

/** Single decisions: takes the JVMs of {@link LocalBenchmark} through their rounds in turn. */
final class LocalRows {

    private record Shape(int keys, int threads) {
        @Override
        public String toString() {
            return Table.number(keys)
                    + (keys == 1 ? " key, " : " keys, ")
                    + threads
                    + (threads == 1 ? " thread" : " threads");
        }
    }

    /** The JVM ends when its input does. */
    private record Fork(LocalSide side, Writer input, BufferedReader output) {
        static Fork start(LocalSide side, Options options) throws IOException {
            List<String> flags = new ArrayList<>(options.jvmFlags());
            flags.addAll(List.of(
                    "-Dbench.side=" + side,
                    "-Dbench.callers=" + options.callers(),
                    "-Djmh.blackhole.autoDetect=false"));
            Process process = Jvms.java(flags, LocalBenchmark.class, List.of())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            return new Fork(
                    side, process.outputWriter(StandardCharsets.UTF_8), process.inputReader(StandardCharsets.UTF_8));
        }

        /** A side that is only reported beside the others runs for a third of the time. */
        Sample run(Mode mode, Shape shape, Duration length) throws IOException {
            long millis = length.toMillis() / (side.role == Series.Role.BESIDE ? 3 : 1);
            input.write(mode.name() + " " + shape.keys + " " + shape.threads + " " + millis + "\n");
            input.flush();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith(LocalBenchmark.ANSWER)) {
                    return Sample.parse(line.substring(LocalBenchmark.ANSWER.length()));
                }
                System.out.println(line);
            }
            throw new IllegalStateException("The JVM of " + side.title + " has ended");
        }
    }

    private LocalRows() {}

    static void run(Options options) throws Exception {
        int many = options.callers();
        List<Shape> shapes = List.of(new Shape(1, 1), new Shape(1, 2), new Shape(many, 1), new Shape(many, 2));
        List<Fork> forks = new ArrayList<>();
        for (LocalSide side : LocalSide.values()) {
            Fork fork = Fork.start(side, options);
            forks.add(fork);
            for (Shape shape : shapes) {
                fork.run(Mode.SampleTime, shape, options.warmUp().dividedBy(4L * shapes.size()));
                fork.run(
                        Mode.Throughput, shape, options.warmUp().multipliedBy(3).dividedBy(4L * shapes.size()));
            }
        }
        List<Series> all = new ArrayList<>();
        for (Shape shape : shapes) {
            List<Contender> sides = forks.stream()
                    .map(fork -> new Contender(
                            fork.side.role, fork.side.title, length -> fork.run(Mode.Throughput, shape, length)))
                    .toList();
            List<Series> series = Contender.alternate(shape.toString(), sides, options);
            for (int i = 0; i < forks.size(); i++) {
                series.get(i).samples().add(forks.get(i).run(Mode.SampleTime, shape, options.round()));
            }
            all.addAll(series);
        }
        for (Fork fork : forks) {
            fork.input.close();
        }
        Result.save(Row.LOCAL, all, options);
    }
}
