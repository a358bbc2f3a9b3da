/** The benchmarks: what is run, how it is saved, and the report. {@link dev.ratelimit.bench.Bench} starts them. */
@NullMarked
package dev.ratelimit.bench;

import org.jspecify.annotations.NullMarked;
