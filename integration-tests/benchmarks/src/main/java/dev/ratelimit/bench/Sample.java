package dev.ratelimit.bench;

import java.util.stream.Stream;

/**
 * One round of one side. What was not measured is NaN.
 *
 * @param value in the row's unit
 * @param writes store writes per decision
 * @param admitted the share of calls that was admitted, from 0 to 1
 */
record Sample(double value, double p50Micros, double p99Micros, double writes, double admitted) {

    static Sample parse(String line) {
        double[] fields =
                Stream.of(line.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
        return new Sample(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    /** Fails the row, which did not measure what it says. */
    static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("The measurement is not valid: " + otherwise);
        }
    }

    String format() {
        return value + " " + p50Micros + " " + p99Micros + " " + writes + " " + admitted;
    }
}
