package dev.ratelimit.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/**
 * One decision on one node, under JMH. A fork of JMH's own would lose its warm-up between rounds, so each side has one
 * JVM that stays up, and runs an iteration for each line of its input.
 */
@State(Scope.Thread)
public class LocalBenchmark {
    static final String ANSWER = "sample ";

    /** Apart, so that only the JVM of a side starts a limiter. */
    private static final class Subject {
        static final Predicate<String> LIMITER =
                LocalSide.valueOf(System.getProperty("bench.side")).start();
        static final String[] CALLERS = Work.callers(Integer.getInteger("bench.callers"));
    }

    @Param("1")
    public int keys;

    @Benchmark
    public void decide() {
        String caller = Subject.CALLERS[ThreadLocalRandom.current().nextInt(keys)];
        Sample.check(Subject.LIMITER.test(caller), "a call under the limit was refused");
    }

    /** Each line has JMH's mode, the keys, the threads and the milliseconds. */
    public static void main(String[] arguments) throws IOException, RunnerException {
        Sample.check(Stream.of(Subject.CALLERS).allMatch(Subject.LIMITER), "a first call was refused");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] fields = line.split(" ", -1);
            System.out.println(ANSWER
                    + iterate(
                                    Mode.valueOf(fields[0]),
                                    fields[1],
                                    Integer.parseInt(fields[2]),
                                    Long.parseLong(fields[3]))
                            .format());
        }
        System.exit(0);
    }

    private static Sample iterate(Mode mode, String keys, int threads, long millis) throws RunnerException {
        Statistics figures = new Runner(new OptionsBuilder()
                        .include(LocalBenchmark.class.getName())
                        .mode(mode)
                        .param("keys", keys)
                        .threads(threads)
                        .forks(0)
                        .warmupIterations(0)
                        .measurementIterations(1)
                        .measurementTime(TimeValue.milliseconds(millis))
                        .timeUnit(TimeUnit.MICROSECONDS)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
        return mode == Mode.Throughput
                ? new Sample(figures.getMean() * 1e6, Double.NaN, Double.NaN, Double.NaN, 1)
                : new Sample(Double.NaN, figures.getPercentile(50), figures.getPercentile(99), Double.NaN, 1);
    }
}
