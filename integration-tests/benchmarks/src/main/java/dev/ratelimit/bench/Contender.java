package dev.ratelimit.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A side that can be run for a while. */
record Contender(Series.Role role, String side, Run run) {

    static final String US = "Quarkus Rate Limit";
    private static final Duration WARM_UP_SLICE = Duration.ofSeconds(5);

    interface Run {
        Sample during(Duration length) throws Exception;
    }

    /** In alternating slices, so that code which the sides share is compiled for all of them. */
    static void warm(List<Contender> contenders, Duration each) throws Exception {
        for (Duration left = each; left.toMillis() > 0; left = left.minus(WARM_UP_SLICE)) {
            for (Contender contender : contenders) {
                contender.run.during(Collections.min(List.of(left, WARM_UP_SLICE)));
            }
        }
    }

    /** The order is reversed every round, so that a drift of the machine favours no side. */
    static List<Series> alternate(String variant, List<Contender> contenders, Options options) throws Exception {
        List<Series> all = contenders.stream()
                .map(each -> new Series(variant, each.role, each.side, new ArrayList<>()))
                .toList();
        for (int round = 0; round < options.rounds(); round++) {
            for (int turn = 0; turn < contenders.size(); turn++) {
                int index = round % 2 == 0 ? turn : contenders.size() - 1 - turn;
                all.get(index).samples().add(contenders.get(index).run.during(options.round()));
            }
        }
        return all;
    }
}
