package dev.ratelimit.runtime.limiter;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A call, at a time in milliseconds. */
record Arrival(long millis, String caller) {

    /** Bursts of up to 20 calls from three callers, one of them greedy, after a first burst that fills any queue. */
    static List<Arrival> bursts(long seed, Duration length) {
        Random random = new Random(seed);
        List<Arrival> arrivals = new ArrayList<>(Collections.nCopies(16, new Arrival(0, "a")));
        for (long at = 50; at < length.toMillis(); at += 20 + random.nextInt(400)) {
            for (int left = 1 + random.nextInt(20); left > 0; left--) {
                arrivals.add(new Arrival(at, List.of("a", "a", "b", "c").get(random.nextInt(4))));
            }
        }
        return arrivals;
    }
}
